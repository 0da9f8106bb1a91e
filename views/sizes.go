package views

import (
	"fmt"
	"strings"

	"strata/internal/analysis"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
)

// Sizes draws where a file's bytes go, in at most so many lines of parts, and then any trials and advice.
func Sizes(t *theme.Theme, s *analysis.Sizes, mostParts, width int) []Line {
	parts := s.Parts
	if len(parts) > mostParts {
		rest := &analysis.Part{Name: text.Count(len(parts)-mostParts+1, "smaller part")}
		for _, part := range parts[mostParts-1:] {
			rest.Bytes += part.Bytes
		}
		parts = append(parts[:mostParts-1:mostParts-1], rest)
	}
	return Paragraphs(partLines(t, parts, s.Size, width), codecLines(t, s, width), encodingLines(t, s, parts, width), adviceLines(t, s.Advice, width))
}

var pieceGlyphs = [len(analysis.PieceNames)]string{"▒", "▓", "█", "░"}

func partLines(t *theme.Theme, parts []*analysis.Part, size int64, width int) []Line {
	room, largest := 30, int64(1)
	if width > 0 {
		room = min(max(width-72, 10), 60)
	}
	for _, part := range parts {
		largest = max(largest, part.Bytes)
	}
	rows, estimated := [][]Line{Headings(t, "part", "size", "share", "", "plain", "→ encoded", "→ stored")}, false
	for _, part := range parts {
		class := map[string]layout.Class{analysis.IndexPart: layout.Index, analysis.MetadataPart: layout.Metadata, analysis.GapPart: layout.Damaged}[part.Kind]
		ink, share := t.Owner(class, nil, 0), float64(part.Bytes)/float64(largest)
		row := []Line{Ink(ink, "("+part.Name+")"), Ink(t.Text, text.Size(part.Bytes)), Ink(t.Text, text.Percent(part.Bytes, size)), Ink(ink, theme.Bar(share, room)), {}, {}, {}}
		if part.Kind == analysis.ColumnPart {
			ink, estimated = t.Column(part.Column), estimated || part.Estimated
			row[0], row[3], row[6] = Ink(ink, part.Name), Ink(ink, pieceBar(part, share, room)), ratio(t, part.Encoded, part.Bytes)
			if row[5] = ratio(t, part.Plain, part.Encoded); part.Plain >= 0 {
				row[4] = Ink(t.Text, text.Size(part.Plain))
			}
		}
		rows = append(rows, row)
	}
	var legend []string
	for piece, name := range analysis.PieceNames {
		legend = append(legend, pieceGlyphs[piece]+" "+name)
	}
	note := strings.Join(legend, "  ") + ". Each arrow is the share that is left after that step."
	if estimated {
		note += " What lies inside a part is estimated from a sample."
	}
	columns := []Column{{Least: 14}, {Right: true}, {Right: true, Drop: 2}, {Drop: 1}, {Right: true}, {Right: true}, {Right: true}}
	return append(Grid(columns, rows, width), Ink(t.Muted, note).Wrap(width)...)
}

func pieceBar(part *analysis.Part, share float64, room int) string {
	if share*float64(room) < 2 {
		return theme.Bar(share, room)
	}
	var bar strings.Builder
	var reached int64
	drawn := 0
	for piece, bytes := range part.Pieces {
		reached += bytes
		cells := int(float64(reached)/float64(part.Bytes)*share*float64(room)+0.5) - drawn
		bar.WriteString(strings.Repeat(pieceGlyphs[piece], cells))
		drawn += cells
	}
	return bar.String()
}

// ratio marks a step that makes things larger.
func ratio(t *theme.Theme, before, after int64) Line {
	switch {
	case before <= 0:
		return Line{}
	case after > before+before/20:
		return Ink(t.Mark, text.Percent(after, before))
	}
	return Ink(t.Muted, text.Percent(after, before))
}

func speed(t *theme.Theme, bytesPerSecond float64) Line {
	if bytesPerSecond == 0 {
		return Line{}
	}
	return Ink(t.Muted, text.Size(int64(bytesPerSecond))+"/s")
}

// change says by how much a size has grown or shrunk.
func change(t *theme.Theme, before, after int64) Line {
	spelled := fmt.Sprintf("%+.0f%%", max(100*float64(after-before)/float64(max(before, 1)), -99))
	if after < before {
		return Ink(t.Good, spelled)
	}
	return Ink(t.Muted, spelled)
}

// trialCells are a trial's name, size, change and speed.
func trialCells(t *theme.Theme, trial analysis.Trial, now int64) []Line {
	cells := []Line{Ink(t.Text, trial.Name), Ink(t.Text, "≈ "+text.Size(trial.Bytes)), change(t, now, trial.Bytes), speed(t, trial.Packing)}
	if trial.Current {
		cells[2] = Ink(t.Muted, "as now")
	}
	return cells
}

func codecLines(t *theme.Theme, s *analysis.Sizes, width int) []Line {
	if s.Codecs == nil {
		return nil
	}
	rows := [][]Line{Headings(t, "codec", "file", "change", "compresses", "decompresses")}
	for _, trial := range s.Codecs {
		rows = append(rows, append(trialCells(t, trial, s.Size), speed(t, trial.Unpacking)))
	}
	title := Ink(t.Strong, "What if").Add(t.Muted, "  estimates from a sample; speeds are strata's own, on one core")
	return append(title.Wrap(width), Grid([]Column{{}, {Right: true}, {Right: true}, {Right: true, Drop: 2}, {Right: true, Drop: 1}}, rows, width)...)
}

func encodingLines(t *theme.Theme, s *analysis.Sizes, parts []*analysis.Part, width int) []Line {
	rows := [][]Line{Headings(t, "column", "encoding", "size", "change", "writes")}
	for _, part := range parts {
		name := Ink(t.Column(part.Column), part.Name)
		for _, trial := range part.Encodings {
			rows, name = append(rows, append([]Line{name}, trialCells(t, trial, part.Bytes)...)), Line{}
		}
	}
	if s.Codecs == nil || len(rows) == 1 {
		return nil
	}
	return Grid([]Column{{Least: 14}, {}, {Right: true}, {Right: true}, {Right: true, Drop: 1}}, rows, width)
}

func adviceLines(t *theme.Theme, advice []analysis.Advice, width int) (lines []Line) {
	for _, a := range advice {
		facts := []layout.Fact{{Label: "  because", Text: strings.ReplaceAll(a.Evidence, "`", "")}}
		for setting := range strings.SplitSeq(a.Setting, "; ") {
			writer, how, named := strings.Cut(setting, ": ")
			if !named {
				writer, how = "", setting
			}
			facts = append(facts, layout.Fact{Label: "  " + writer, Text: how})
		}
		lines = Paragraphs(lines, append(Prose(t, t.Strong, a.Title).Add(t.Text, ": "+a.Gain+".").Wrap(width), Facts(t, facts, width)...))
	}
	return lines
}
