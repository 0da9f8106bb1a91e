// Package textfile reads delimited text, JSON and XML, compressed or not.
//
// A syntax cuts the text into rows. A row takes along whatever lies between it and the one before,
// such as blank lines or a comma, so the rows cover all but a preamble and a closing.
//
//	delimited    [title] [header] │ a,b⏎ │ c,"d,e"⏎ │
//	JSON Lines                    │ {…} │ ⏎{…}      │ ⏎
//	JSON         [                │ {…} │ ,{…}      │ ]
//	XML          <?xml?> <root>   │ <r>…</r> │ <r/> │ </root>
package textfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"strata/decoders/hive"
	"strata/decoders/stream"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// Options are what a user can say about text. What is left empty is inferred.
type Options struct {
	Quote, Header, Encoding string
}

// ErrNotText is the error for bytes that are no text at all.
var ErrNotText = errors.New("not text")

// Wrapped is the error for a compressed stream that holds no text.
type Wrapped struct {
	Codec string
	// Head is the start of what it holds.
	Head []byte
}

func (w *Wrapped) Error() string {
	return "this is " + w.Codec + ", and what it holds is not text; decompress it first"
}

// syntax is one family of text. It is safe for concurrent use.
type syntax interface {
	// cut returns the length of the row that data starts with. It returns errMore if it needs to see
	// more, and io.EOF if data holds only what may close the file.
	cut(data []byte, first, atEnd bool) (int, error)
	// survey tells of the columns that a row has.
	survey(row []byte, columns *columnSet)
	// newDecoder makes a function that appends a row to the vectors of some fields.
	newDecoder(fields []*table.Field, columns *columnSet) rowDecoder
	// describe gives a row's node its value and children.
	describe(n *layout.Node, columns *columnSet) error
}

var errMore = errors.New("more text is needed")

// slip is malformed text, at a position within what was looked at.
type slip struct {
	at  int
	err error
}

func (s *slip) Error() string { return s.err.Error() }

func (s *slip) Unwrap() error { return s.err }

func slipf(at int, format string, args ...any) error { return &slip{at, fmt.Errorf(format, args...)} }

// opening is a part of the text before its rows.
type opening struct {
	name, says string
	from, to   int
}

type file struct {
	format  *table.Format
	source  *source.Source
	root    *layout.Node
	content stream.Content
	// layers are the decompression and the change of character set, where there are any, from the file inwards.
	layers []*stream.Layer
	// anyBytes is set if text need not be UTF-8.
	anyBytes bool

	syntax   syntax
	preamble []opening
	// footerLines at the end are no rows.
	footerLines int
	facts       []layout.Fact
	// described is format, with the Hive clauses that depend on this file.
	described table.Format
	// unclear is why the syntax could not be settled.
	unclear error

	columns columnSet
	index   index
	sampled source.Lazy[struct{}]
}

// sampleSize is how much is looked at to tell what kind of text it is.
const sampleSize = 128 << 10

const byteOrderMark = "\ufeff"

// Open reads the start of the text. format is nil if that is to say which kind it is.
func Open(src *source.Source, format *table.Format, serde *hive.SerDe, o Options) (table.File, error) {
	f := &file{source: src, root: layout.NewRoot(src), content: stream.Plain(src), format: format}
	sample, whole, err := f.unwrap(o.Encoding)
	if err != nil {
		return nil, err
	}
	told := format != nil || serde.Schema != nil || serde.Rules().Delimiter >= 0 || o != Options{}
	if !told && isBinary(sample) {
		if len(f.layers) > 0 {
			return nil, &Wrapped{f.layers[0].Name(), sample}
		}
		return nil, ErrNotText
	}
	// A long header, or a line that is one long array, takes a longer look.
	if bytes.Count(sample, []byte("\n"))+bytes.Count(sample, []byte("\r")) < 4 && !whole && !bytes.ContainsAny(sample[:16], "{<") {
		if sample, whole, err = f.look(64 * sampleSize); err != nil {
			return nil, err
		}
	}
	start := 0
	if bytes.HasPrefix(sample, []byte(byteOrderMark)) {
		start = len(byteOrderMark)
		f.preamble = []opening{{name: "bom", says: "A byte order mark, by which Windows programs say that text is Unicode. It is no part of the data.", to: start}}
	}
	if f.format == nil {
		if f.format = &Delimited; serde.Schema == nil && serde.Rules().Delimiter < 0 {
			f.format = suggestedFormat(sample[start+len(jsonComments().Find(sample[start:])):])
			if jsonComments().Match(sample[start:]) && f.format == &XML {
				f.format = &Delimited
			}
		}
	}
	f.described = *f.format
	switch f.format {
	case &Delimited:
		err = f.openDelimited(sample, start, whole, serde, o)
	case &XML:
		f.openXML(sample, start)
	default:
		f.openJSON(sample, start)
	}
	f.index.marks = []mark{mark{line: 1}.after(sample[:f.firstRow()], 0)}
	f.described.SkippedLines = f.index.marks[0].line - 1
	f.root.Summary, f.root.Explain = f.format.Name, layout.Says("%s, as %s.", f.root.Extent(), f.format.Name)
	f.root.Fill = f.fillLayer(0)
	return f, err
}

// isBinary allows text a few zero bytes, which fixed-width exports leave.
func isBinary(sample []byte) bool {
	zeros, lines := bytes.Count(sample, []byte{0}), sample[:bytes.LastIndexAny(sample, "\r\n")+1]
	return zeros > len(sample)/4 || zeros > 0 && (len(lines) == 0 || !utf8.Valid(lines))
}

func (f *file) firstRow() int {
	if len(f.preamble) == 0 {
		return 0
	}
	return f.preamble[len(f.preamble)-1].to
}

var declaredEncoding = lazyPattern(`^<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)`)

// look returns the text's start, and whether that is all of it. The rows will meet any damage.
func (f *file) look(size int) (sample []byte, whole bool, err error) {
	if sample, err = stream.Head(f.content, size); source.Transient(err) {
		return nil, false, err
	}
	return sample, err != nil, nil
}

// unwrap finds the layers around the text, and looks at it.
func (f *file) unwrap(charset string) (sample []byte, whole bool, err error) {
	layer, err := stream.Decompress(f.source)
	enter := func() {
		if layer != nil {
			f.layers, f.content = append(f.layers, layer), layer
		}
		sample, whole, err = f.look(sampleSize)
	}
	if err == nil {
		enter()
	}
	f.anyBytes = charset != ""
	switch declared := declaredEncoding().FindSubmatch(sample); {
	case bytes.HasPrefix(sample, []byte("\xff\xfe")):
		charset = "utf-16le"
	case bytes.HasPrefix(sample, []byte("\xfe\xff")):
		charset = "utf-16be"
	case bytes.HasPrefix(sample, []byte(byteOrderMark)):
		charset = ""
	case charset == "" && declared != nil && !strings.HasPrefix(strings.ToLower(string(declared[1])), "utf-"):
		charset = string(declared[1])
	}
	if err != nil || charset == "" {
		return sample, whole, err
	}
	if layer, err = stream.Transcode(f.content, f.source.Cache, charset); err != nil {
		return nil, false, hive.NewOptionError(err.Error())
	} else if layer != nil {
		f.facts = append(f.facts, layout.Fact{Label: "encoding", Text: layer.Name()})
		enter()
	}
	return sample, whole, err
}

func (f *file) Format() *table.Format { return &f.described }

func (f *file) Root() *layout.Node { return f.root }

// sampleChunks is how much of the text gives the first columns.
const sampleChunks = 4

func (f *file) Schema() (*table.Field, error) {
	if f.unclear != nil {
		return nil, f.unclear
	}
	_, err := f.sampled.Get(func() (struct{}, error) {
		_, err := f.reach(context.Background(), func(_ mark, number int) bool { return number >= sampleChunks })
		return struct{}{}, err
	})
	return f.columns.schema(), err
}

// SchemaThrough implements table.Growing.
func (f *file) SchemaThrough(ctx context.Context, rows int64) (*table.Field, error) {
	if !f.columns.fixed && f.unclear == nil {
		if _, err := f.reach(ctx, func(m mark, _ int) bool { return rows >= 0 && m.row >= rows }); err != nil {
			return nil, err
		}
	}
	return f.Schema()
}

// WholeRow implements table.Growing.
func (f *file) WholeRow() *table.Field {
	if f.columns.fixed {
		return nil
	}
	return wholeRow
}

var wholeRow = &table.Field{Name: "row", Kind: table.JSON, ID: -1}

func (f *file) NativeSchema() (string, error) {
	schema, err := f.Schema()
	if err != nil {
		return "", err
	}
	var names strings.Builder
	for _, field := range schema.Children {
		names.WriteString(field.Name + "\n")
	}
	return names.String(), nil
}

func (f *file) Summary() (*table.Summary, error) {
	schema, err := f.Schema()
	if err != nil {
		return nil, err
	}
	s := &table.Summary{Rows: -1, Units: -1, MetadataBytes: -1, Facts: f.facts, Codecs: []string{"uncompressed"}, Splittable: f.splittable()}
	if len(f.layers) > 0 && f.layers[0].Splits() != "" {
		s.Codecs = []string{f.layers[0].Name()}
	}
	for path, field := range schema.Leaves() {
		s.Columns = append(s.Columns, table.ColumnSummary{Path: path, Field: field, Codecs: s.Codecs, Stored: -1, Encoded: -1, Values: -1, Nulls: -1})
	}
	switch last, end := f.index.furthest(); {
	case errors.Is(end, io.EOF):
		s.Rows = last.row
	case end != nil:
		s.Notes = append(s.Notes, "the rows stop at "+end.Error())
	case !f.columns.fixed && f.format != &Delimited:
		s.Notes = append(s.Notes, "these are the columns of the first rows; later ones may have more")
	}
	if f.columns.overflowed() {
		s.Notes = append(s.Notes, "there are more keys than the limit of 10,000 columns; JSON Lines output still has them all")
	}
	return s, nil
}

func (f *file) splittable() string {
	answer := "yes: a task can start at any line end"
	switch d, _ := f.syntax.(*delimited); {
	case f.format == &JSON || f.format == &XML:
		answer = "no: from the middle, a task cannot tell how deeply nested it is"
	case len(f.layers) > 0 && strings.HasPrefix(f.layers[len(f.layers)-1].Name(), "utf-16"):
		answer = "no: Hadoop looks for line ends of one byte"
	case d != nil && d.quotesLines:
		answer = "no: quoted fields hold line ends, which would cut rows in two"
	}
	if len(f.layers) > 0 && (strings.HasPrefix(answer, "yes") || strings.HasPrefix(f.layers[0].Splits(), "no")) {
		return cmp.Or(f.layers[0].Splits(), answer)
	}
	return answer
}
