package ui

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"strata/internal/table"

	tea "charm.land/bubbletea/v2"
)

// Given is what a user has said, while exploring, about a file. Its fields are like the flags of their
// names, and override those unless they are empty. Keys has a line for each.
type Given struct{ Schema, SerDe, Keys, AADPrefix string }

// flags leaves out the keys, as they are for copied commands.
func (g Given) flags() (flags []string) {
	if g.AADPrefix != "" {
		flags = append(flags, "--aad-prefix="+g.AADPrefix)
	}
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
			return s.reopen(Given{Schema: schema})
		}
		as := func(key, serde string) action {
			return on(key, "", func() tea.Cmd { return s.reopen(Given{Schema: schema, SerDe: serde}) }).hinted(serde)
		}
		s.choose("the values are written as", as("t", "text"), as("l", "lazybinary"))
		return nil
	}}, cmp.Or(s.typedSchema, s.given.Schema))
}

func (s *fileScreen) missingKeys() []string {
	if locked, ok := errors.AsType[*table.Locked](s.unreadable); ok {
		return []string{locked.Key}
	} else if s.summary != nil {
		return s.summary.MissingKeys
	}
	return nil
}

// askKey first asks which, if several are missing. It offers that of the column in view.
func (s *fileScreen) askKey() tea.Cmd {
	missing := s.missingKeys()
	if len(missing) == 1 {
		return s.askKeyOf(missing[0])
	}
	p := prompt{label: "key for", hint: "a column; tab lists those that are locked", submit: s.askKeyOf}
	p.changed = func(string) tea.Cmd {
		s.prompt.completions = missing
		return nil
	}
	if s.current == s.data && s.data.ready() && slices.Contains(missing, s.data.field().Name) {
		return s.ask(p, s.data.field().Name)
	}
	return s.ask(p, missing[0])
}

func (s *fileScreen) askKeyOf(name string) tea.Cmd {
	given := s.given
	if name == table.AADPrefix {
		return s.ask(prompt{label: "AAD prefix", hint: "the name that the file was bound to", submit: func(prefix string) tea.Cmd {
			given.AADPrefix = prefix
			return s.reopen(given)
		}}, "")
	}
	return s.ask(prompt{label: "key for " + name, hint: "in base64; it is not shown, saved or copied", secret: true, submit: func(key string) tea.Cmd {
		line := name + "=" + key
		if _, err := (table.Keys{}).With(line); err != nil {
			s.say("that is not 16, 24 or 32 bytes in base64")
			return nil
		}
		given.Keys += line + "\n"
		return s.reopen(given)
	}}, "")
}
