package ui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/table"
	"strata/internal/text"
	"strata/views"
)

func (s *fileScreen) askPlace() tea.Cmd {
	return s.ask(prompt{label: ":", hint: "row 12345, byte 100000, 50%, /a/path or a column", changed: s.completePlace, submit: s.goTo}, "")
}

// goTo takes a bare number for a byte in Layout, and for a row elsewhere.
func (s *fileScreen) goTo(place string) tea.Cmd {
	place = strings.TrimSpace(place)
	if place == "" {
		return nil
	}
	if strings.HasPrefix(place, "/") {
		return s.layout.open(views.ToPath(place))
	}
	if _, err := text.ParseNumber(place); err != nil && slices.ContainsFunc(s.columns, func(c table.ColumnSummary) bool { return c.Path == place }) {
		return s.goToColumn(place)
	}
	number, isByte := place, s.current == s.layout || strings.HasPrefix(place, "0x")
	for _, word := range []string{"row", "byte", "offset", "@"} {
		if rest, ok := strings.CutPrefix(strings.ToLower(place), word); ok {
			number, isByte = rest, word != "row"
		}
	}
	// Without a count of the rows, a share of them is found by its share of the bytes.
	byMarker := !isByte && s.partlyCounted() && strings.HasSuffix(number, "%")
	noun, total := "row", int64(s.numberedRows())
	if isByte || byMarker {
		noun, total = "byte", s.Source.Size()
	}
	n, err := parsePosition(number, total)
	switch {
	case err != nil:
		return s.goToColumn(place)
	case byMarker:
		return s.data.openByte(n)
	case n >= total && !isByte && s.counting():
		return s.onceCounted(func() tea.Cmd { return s.goTo(place) })
	case n >= total && (isByte || s.summary != nil):
		s.say(fmt.Sprintf("there is no %s %s: the file has %s, counted from 0", noun, text.Number(n), text.Count(total, noun)))
		return nil
	case isByte:
		return s.layout.open(views.ToFileByte(n))
	}
	return s.data.open(n, -1)
}

// parsePosition reads a number, or a share of a total such as 50%.
func parsePosition(word string, total int64) (int64, error) {
	share, isShare := strings.CutSuffix(word, "%")
	if !isShare {
		return text.ParseNumber(word)
	}
	percent, err := strconv.ParseFloat(strings.TrimSpace(share), 64)
	return max(min(int64(percent/100*float64(total)), total-1), 0), err
}

func (s *fileScreen) goToColumn(name string) tea.Cmd {
	number, found := s.findColumn(name, 0)
	switch {
	case !found:
		return nil
	case s.current == s.data:
		s.data.closeRecord()
		s.data.wanted = number
		return s.data.refresh()
	case s.current == s.layout:
		return s.layout.jump(views.FindNode(true, s.columns[number].Path))
	}
	return s.column.open(number)
}

const mostCompletions = 200

func (s *fileScreen) completePlace(typed string) tea.Cmd {
	p := s.prompt
	if s.completing.stop(); !strings.HasPrefix(typed, "/") {
		for _, word := range []string{"row ", "byte "} {
			if strings.HasPrefix(word, typed) {
				p.completions = append(p.completions, word)
			}
		}
		matches := rank(typed, columnNames(s.columns))
		for _, number := range matches[:min(len(matches), mostCompletions)] {
			p.completions = append(p.completions, s.columns[number].Path)
		}
		return nil
	}
	root := s.File.Root()
	return s.completing.start("completing", func(ctx context.Context) ([]string, error) { return root.Complete(ctx, typed, mostCompletions), nil },
		func(paths []string, _ error) tea.Cmd {
			p.completions = paths
			return nil
		})
}
