package textfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"strata/decoders/hive"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// line is a row of the sample.
type line struct {
	from, to     int
	fields       []string
	followsBlank bool
}

func (l line) isComment() bool { return strings.HasPrefix(l.fields[0], "# ") }

func (l line) filled() (count int) {
	for _, f := range l.fields {
		count += min(len(strings.TrimSpace(f)), 1)
	}
	return count
}

// reading is the sample as one dialect would have it.
type reading struct {
	delimited
	// titles are the lines above the header, and lines the header and the rows.
	titles, lines []line
	// strays counts fields that start with a quote but are not quoted, a sign of the wrong delimiter.
	strays int
}

const sampleLines, mostTitles = 200, 20

func read(d delimited, sample []byte, at int, whole bool) *reading {
	r := &reading{delimited: d}
	for len(r.lines) < sampleLines {
		length, err := d.cut(sample[at:], false, whole)
		if err != nil {
			break
		}
		row := sample[at : at+length]
		l := line{from: at, to: at + length, followsBlank: d.skipBlank(row) > 0}
		for _, f := range d.split(row, nil) {
			value := d.text(row, f)
			if l.fields = append(l.fields, string(value)); !f.quoted && len(value) > 0 && (int(value[0]) == d.quote || int(value[len(value)-1]) == d.quote) {
				r.strays++
			}
			r.quotesLines = r.quotesLines || bytes.ContainsAny(value, "\r\n")
		}
		r.lines, at = append(r.lines, l), l.to
	}
	return r
}

// alwaysSpaced reports whether a space comes before every field but the first, as people type lists.
// Below the first line, an empty or quoted field may do without.
func (r *reading) alwaysSpaced(sample []byte) bool {
	return len(r.lines) > 1 && !slices.ContainsFunc(r.lines, func(l line) bool {
		row := sample[l.from:l.to]
		return slices.ContainsFunc(r.split(row, nil)[1:], func(f field) bool {
			return row[f.from-1] != ' ' && (l.from == r.lines[0].from || f.from < f.to && !f.quoted)
		})
	})
}

// agreeing counts the lines that are as wide as the first, if that has several fields.
func agreeing(lines []line) (count int) {
	for _, l := range lines {
		if len(l.fields) == len(lines[0].fields) && len(l.fields) > 1 {
			count++
		}
	}
	return count
}

// findTitles sets apart leading lines that fill less than a header does, which the rows below agree with.
func (r *reading) findTitles() {
	for count := 1; count < min(len(r.lines)-1, mostTitles); count++ {
		above, below := r.lines[:count], r.lines[count:]
		header := below[0]
		if header.filled() < 2 || header.isComment() || agreeing(below) < 2 || 2*agreeing(below) < len(below) || r.isProse(below) {
			continue
		}
		// A line that could as well be a sparse row is a title only if the header stands out from the rows.
		typed, fitting := typedColumns(below)
		standsOut, isApart := fitting < typed, header.followsBlank || above[count-1].filled() == 0
		isTitle := func(l line) bool {
			switch filled := l.filled(); {
			case filled == 0 || l.isComment() && len(l.fields) != len(header.fields):
				return true
			case strings.TrimSpace(l.fields[0]) == "":
				return false
			case 2*len(l.fields) <= len(header.fields):
				return filled == 1 || standsOut || isApart
			case filled == 1:
				return standsOut || isApart
			default:
				return filled < header.filled() && standsOut && isApart
			}
		}
		if isHeader(below) && !slices.ContainsFunc(above, func(l line) bool { return !isTitle(l) }) {
			r.titles, r.lines = above, below
		}
		return
	}
}

// isProse reports whether commas are punctuation within one column, as in "Smith, Ann" under "name".
func (r *reading) isProse(lines []line) bool {
	return r.delimiter == ',' && len(lines[0].fields) == 2 && !slices.ContainsFunc(lines, func(l line) bool { return len(l.fields) > 1 && !strings.HasPrefix(l.fields[1], " ") })
}

var numberOrDate = lazyPattern(`^\s*[-+(]?[$€£]?\s?[.,]?\d[-+\d.,:/'’eETZ\x{a0}\x{202f} ]*[$€£%)]?\s*$`)

// isMissing knows how people and programs spell a number that is not there.
func isMissing(value string) bool {
	return slices.Contains([]string{"", `\n`, "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}, strings.ToLower(strings.TrimSpace(value)))
}

// typedColumns counts the columns that hold numbers or dates below the first line, and of those the ones that it fits.
func typedColumns(lines []line) (typed, fitting int) {
	for column, first := range lines[0].fields {
		matching, filled := 0, 0
		for _, l := range lines[1:min(len(lines), 40)] {
			if column < len(l.fields) && !isMissing(l.fields[column]) {
				if filled++; numberOrDate().MatchString(l.fields[column]) {
					matching++
				}
			}
		}
		if fits := numberOrDate().MatchString(first); !isMissing(first) && (2*matching > filled || len(lines) == 1 && fits) {
			if typed++; fits {
				fitting++
			}
		}
	}
	return typed, fitting
}

func isHeader(lines []line) bool {
	typed, fitting := typedColumns(lines)
	// A header may have years in it, but hardly starts with a number and goes on mostly so.
	return typed == 0 || fitting < typed && (2*fitting <= typed || !numberOrDate().MatchString(lines[0].fields[0]))
}

// hasHeader decides for the first line. With a schema it takes evidence, as Hive itself would print it as a row.
func (r *reading) hasHeader(schema *table.Field) bool {
	if len(r.lines) == 0 || schema == nil {
		return len(r.lines) > 0 && isHeader(r.lines)
	}
	for i, name := range r.lines[0].fields {
		if i < len(schema.Children) && strings.EqualFold(strings.TrimSpace(name), schema.Children[i].Name) {
			return true
		}
	}
	typed, fitting := typedColumns(r.lines)
	return fitting == 0 && typed > 1 || len(r.titles) > 0
}

var delimiterNames = map[byte]string{',': "comma", '\t': "tab", ';': "semicolon", '|': "bar", 1: `^A (\001)`}

func delimiterName(b byte) string { return cmp.Or(delimiterNames[b], table.Quote(string([]byte{b}))) }

// chooseDelimiter takes whichever splits the first row and gives most rows its width.
func chooseDelimiter(readAs func(byte) *reading, schema *table.Field) (*reading, error) {
	var readings []*reading
	for _, delimiter := range []byte("\t;|,") {
		readings = append(readings, readAs(delimiter))
	}
	score := func(r *reading) int {
		if agreeing(r.lines) == 0 {
			return 0
		}
		return 2*(agreeing(r.lines)+len(r.titles)) - min(r.strays, 1)
	}
	comma := readings[3]
	slices.SortStableFunc(readings, func(a, b *reading) int { return score(b) - score(a) })
	switch best, next := readings[0], readings[1]; {
	case score(best) == 0:
		return comma, nil
	case score(best) > score(next) || best.delimiter == '\t' || next == comma && best.commasAreDecimal():
		return best, nil
	case schema != nil && len(next.lines[0].fields) == len(schema.Children):
		return next, nil
	case schema != nil && len(best.lines[0].fields) == len(schema.Children):
		return best, nil
	default:
		return best, fmt.Errorf("both %s and %s split the lines evenly: say which is the delimiter, as in --delimiter '%c'",
			delimiterName(best.delimiter), delimiterName(next.delimiter), best.delimiter)
	}
}

func (r *reading) commasAreDecimal() bool {
	return len(r.lines) > 1 && !slices.ContainsFunc(r.lines[1:], func(l line) bool {
		return slices.ContainsFunc(l.fields, func(f string) bool {
			return strings.Count(f, ",") > 1 || strings.Contains(f, ",") && !numberOrDate().MatchString(f)
		})
	})
}

var excelHint = lazyPattern(`^"?sep=([[:punct:]\t ])"?(\r\n|\n|\r)`)

// ErrBinarySerDe is the error for text that is said to hold LazyBinary rows.
var ErrBinarySerDe = hive.NewOptionError("this is a text file, and LazyBinary is for SequenceFile and RCFile")

func (f *file) openDelimited(sample []byte, start int, whole bool, serde *hive.SerDe, o Options) error {
	rules := serde.Rules()
	header := strings.ToLower(o.Header)
	f.footerLines = rules.FooterLines
	if header == "" && rules.SkippedLines > 0 {
		header, start = "yes", f.skipLines(sample, start, rules.SkippedLines-1)
	}
	if header != "" && header != "yes" && header != "no" {
		return hive.NewOptionError("--header is yes or no, not " + strconv.Quote(header))
	} else if serde.Binary {
		return ErrBinarySerDe
	}
	delimiter, how := rules.Delimiter, "given"
	if hint := excelHint().FindSubmatch(sample[start:]); hint != nil {
		f.preamble = append(f.preamble, opening{name: "sep", says: "Tells Excel which delimiter to use.", from: start, to: start + len(hint[0])})
		if start += len(hint[0]); delimiter < 0 {
			delimiter, how = int(hint[1][0]), "named by its first line"
		}
	}
	if delimiter < 0 && (rules.Declared || bytes.IndexByte(sample[start:lineEnd(sample, start)], 1) >= 0) {
		delimiter, how = 1, "Hive's default"
	}
	isHive := delimiter == 1 || rules.Escape >= 0 || rules.Declared
	d := delimited{quote: '"', escape: rules.Escape, blankIsRow: isHive}
	if quote := hive.Unescape(o.Quote); len(quote) == 1 {
		d.quote = int(quote[0])
	} else if quote != "" && quote != "none" {
		return hive.NewOptionError("--quote is one byte, or none")
	} else if isHive || quote != "" {
		d.quote = -1
	}
	if isHive || serde.Schema != nil || rules.HasNull {
		d.serde = serde
	}
	readAs := func(delimiter byte) *reading {
		d.delimiter = delimiter
		r, spaced := read(d, sample, start, whole), d
		if spaced.spaced = true; !isHive && rules.Delimiter < 0 && delimiter != '\t' && delimiter != ' ' && len(r.lines) > 0 && len(r.lines[0].fields) > 1 {
			if other := read(spaced, sample, start, whole); other.alwaysSpaced(sample) {
				r = other
			}
		}
		if !isHive && header != "no" {
			r.findTitles()
		}
		return r
	}
	var r *reading
	if delimiter >= 0 {
		r = readAs(byte(delimiter))
	} else {
		r, f.unclear = chooseDelimiter(readAs, serde.Schema)
		how = "inferred"
	}
	if len(r.lines) == 0 && !whole && !isHive && header != "no" {
		f.unclear = hive.NewOptionError("the first row does not end: if a quote is left open add --quote none, and if it is over 8 MiB long, --header no")
	}
	f.adopt(r, serde, header == "yes" && len(r.lines) > 0 || header == "" && !isHive && r.hasHeader(serde.Schema), delimiter < 0)
	if !f.anyBytes && f.unclear == nil {
		if err := checkText(sample[:f.firstRow()]); err != nil {
			f.unclear = f.fault(mark{line: 1}, sample, 0, err, "")
		}
	}
	f.anyBytes = f.anyBytes || serde.Schema != nil && holdsBinary(serde.Schema)
	f.describeDialect(r, isHive, how, header)
	f.described.RowFormat = serde.RowFormat(r.delimiter, r.quote)
	return nil
}

// skipLines sets apart some lines above the header, and returns the position after them.
func (f *file) skipLines(sample []byte, start, count int) int {
	at, lines := start, delimited{quote: -1, blankIsRow: true}
	for range count {
		length, err := lines.cut(sample[at:], false, true)
		if err != nil {
			break
		}
		at += length
	}
	if at > start {
		f.preamble = append(f.preamble, opening{name: "skipped", says: "Lines that the table says to skip.", from: start, to: at})
	}
	return at
}

func holdsBinary(of *table.Field) bool {
	return of.Kind == table.Binary || slices.ContainsFunc(of.Children, holdsBinary)
}

// adopt makes a reading the file's own.
func (f *file) adopt(r *reading, serde *hive.SerDe, hasHeader, inferred bool) {
	d, names := &r.delimited, []string{""}
	if f.syntax = d; len(r.lines) > 0 {
		names = r.lines[0].fields
	}
	if len(r.titles) > 0 {
		f.preamble = append(f.preamble, opening{name: "title", says: "Lines above the header, which are not rows.", from: r.titles[0].from, to: r.lines[0].from})
	}
	if hasHeader {
		f.preamble = append(f.preamble, opening{name: "header", says: "The names of the columns.", from: r.lines[0].from, to: r.lines[0].to})
	}
	if serde.Schema != nil {
		f.columns.fix(serde.Schema, serde.Columns)
	} else {
		taken := map[string]bool{}
		for _, name := range names {
			taken[name] = true
		}
		for _, name := range names {
			if !hasHeader {
				name = ""
			}
			f.columns.addText(name, func(name string) bool { return taken[name] })
		}
	}
	d.width = f.columns.count()
	// One column has no delimiter: a comma within it is text. No row holds a line end outside quotes.
	if d.blankIsRow = d.blankIsRow || len(names) == 1 && d.width == 1; len(names) == 1 && inferred && len(r.lines) > 0 {
		d.delimiter = '\n'
	}
}

func (f *file) describeDialect(r *reading, isHive bool, how, header string) {
	add := func(label, format string, args ...any) {
		f.facts = append(f.facts, layout.Fact{Label: label, Text: fmt.Sprintf(format, args...)})
	}
	add("dialect", "%s", text.Either(isHive, `Hive's text: quotes are plain, and \N is null`, "CSV: fields may be quoted"))
	if r.delimiter == '\n' {
		add("delimiter", "none found, so there is one column; --delimiter overrides")
	} else {
		add("delimiter", "%s (%s)", delimiterName(r.delimiter)+text.Either(r.spaced, " and a space", ""), how)
	}
	found := "none"
	if slices.ContainsFunc(f.preamble, func(part opening) bool { return part.name == "header" }) {
		found = text.Either(len(r.titles) > 0, "the row below the title", "the first row")
	}
	if header == "" && !isHive {
		found += " (inferred; --header yes|no overrides)"
	}
	if add("header", "%s", found); len(r.titles) > 0 {
		add("title", "%s, in %s above the header", text.Brief(table.Quote(r.titles[0].fields[0]), 60), text.Count(len(r.titles), "line"))
	}
}
