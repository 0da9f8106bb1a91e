package ui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/text"
)

// copyable is something that y can put on the clipboard.
type copyable struct {
	key, name string
	// text may read the file.
	text func(context.Context) (string, error)
}

// mostCopied is about what terminals accept in one OSC 52 sequence.
const mostCopied = 72 << 10

func copyText(key, name, content string) copyable {
	return copyable{key, name, func(context.Context) (string, error) { return content, nil }}
}

func copyCell(key, name, content string) copyable { return copyText(key, name, asCell(content)) }

// asCell makes a file's text safe to paste into a terminal or a spreadsheet.
func asCell(content string) string {
	content = text.Safe(content)
	if _, err := strconv.ParseFloat(content, 64); (err != nil || strings.ContainsAny(content, "iIxX")) && analysis.StartsFormula(content) {
		return "'" + content
	}
	return content
}

// command is the command line that shows the same thing.
func (s *fileScreen) command(name string, args ...string) copyable {
	file := s.Source.Name
	if file == source.StandardInput {
		file = "-"
	} else if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	words := slices.Concat([]string{"strata", name, file}, args, s.options.Flags, s.given.flags())
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return copyText("c", "command", strings.Join(words, " "))
}

func shellQuote(word string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=,:+@%"
	if word != "" && strings.Trim(word, harmless) == "" && word[0] != '=' {
		return word
	}
	// Shells disagree about a backslash within single quotes, and PowerShell takes curly quotes for straight ones.
	if text.Safe(word) == word && !strings.ContainsAny(word, "‘’‚‛") {
		return "'" + strings.NewReplacer("'", `'"'"'`, `\`, `'"\\"'`).Replace(word) + "'"
	}
	var escaped strings.Builder
	for _, b := range []byte(word) {
		if strings.IndexByte(harmless, b) >= 0 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, `\%03o`, b)
		}
	}
	return "$'" + escaped.String() + "'"
}

func (s *fileScreen) offerCopies() {
	var choices []action
	for _, c := range s.current.copies() {
		choices = append(choices, on(c.key, "", func() tea.Cmd {
			return s.runJob("copying", c.text, func(content string) tea.Cmd {
				if len(content) > mostCopied {
					s.say("that is too much for a clipboard; w writes it to a file")
					return nil
				}
				s.say("copied " + text.Brief(content, 200))
				return tea.SetClipboard(content)
			})
		}).hinted(c.name))
	}
	s.choose("copy", choices...)
}
