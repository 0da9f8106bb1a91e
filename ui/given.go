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

// askKey starts with the key of the column in view, if that is missing.
func (s *fileScreen) askKey() tea.Cmd {
	if s.current == s.data && s.data.ready() {
		return s.askKeyOf(max(slices.Index(s.missingKeys(), s.data.field().Name), 0))
	}
	return s.askKeyOf(0)
}

func (s *fileScreen) askKeyOf(number int) tea.Cmd {
	given, missing := s.given, s.missingKeys()
	name := missing[number%len(missing)]
	if name == table.AADPrefix {
		return s.ask(prompt{label: "AAD prefix", hint: "the name that the file was bound to", submit: func(prefix string) tea.Cmd {
			given.AADPrefix = prefix
			return s.reopen(given)
		}}, "")
	}
	p := prompt{label: "key for " + name, hint: "in base64; it is not shown, saved or copied", secret: true, submit: func(line string) tea.Cmd {
		if !strings.Contains(strings.TrimRight(line, "= "), "=") {
			line = name + "=" + line
		}
		if _, err := (table.Keys{}).With(line); err != nil {
			s.say("that is not 16, 24 or 32 bytes in base64")
			return nil
		}
		given.Keys += line + "\n"
		return s.reopen(given)
	}}
	if len(missing) > 1 {
		p.hint, p.tab = "in base64, and not shown; tab asks for another", func() tea.Cmd { return s.askKeyOf(number + 1) }
	}
	return s.ask(p, "")
}
