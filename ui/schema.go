package ui

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// GivenSchema is what a user has said, while exploring, about the rows of a file that has no schema.
// Its fields are like the flags of their names, and override those unless they are empty.
type GivenSchema struct{ Schema, SerDe string }

func (g GivenSchema) flags() (flags []string) {
	if g.Schema != "" {
		flags = append(flags, "--schema="+g.Schema)
	}
	if g.SerDe != "" {
		flags = append(flags, "--serde="+g.SerDe)
	}
	return flags
}

func (s *fileScreen) askSchema() tea.Cmd {
	return s.ask(prompt{label: "schema", hint: "id int, tags array<string>, or @FILE with a CREATE TABLE", submit: func(schema string) tea.Cmd {
		s.typedSchema = schema
		if schema = strings.TrimSpace(schema); schema == "" || strings.HasPrefix(schema, "@") {
			return s.reopen(GivenSchema{Schema: schema})
		}
		as := func(key, serde string) action {
			return on(key, "", func() tea.Cmd { return s.reopen(GivenSchema{schema, serde}) }).hinted(serde)
		}
		s.choose("the values are written as", as("t", "text"), as("l", "lazybinary"))
		return nil
	}}, cmp.Or(s.typedSchema, s.given.Schema))
}
