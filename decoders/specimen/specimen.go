// Package specimen encodes values that someone has typed, and explains the bytes by running the
// formats' own decoders over them.
package specimen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Options say what the values or bytes do not.
type Options struct {
	// Type is one of Types, or empty to work it out.
	Type   string
	Signed bool
	// Width is the bits of each packed number, and Count how many there are. Each is 0 to work it out.
	Width, Count int
}

// Packed names the encodings that take a Width.
var Packed = []string{"bit-packing", "parquet-rle"}

// Names lists the encodings.
func Names() (names []string) {
	for _, e := range catalogue() {
		names = append(names, e.name)
	}
	return names
}

// UnknownEncoding is the error for a name that no encoding has.
type UnknownEncoding string

func (e UnknownEncoding) Error() string {
	if near, found := text.Nearest(string(e), Names()); found {
		return fmt.Sprintf("no encoding %q; did you mean %q?", string(e), near)
	}
	return fmt.Sprintf("no encoding %q; there are %s", string(e), strings.Join(Names(), ", "))
}

func find(name string) (encoding, error) {
	for _, e := range catalogue() {
		if e.name == strings.ToLower(strings.ReplaceAll(name, "_", "-")) {
			return e, nil
		}
	}
	return encoding{}, UnknownEncoding(name)
}

// Encode encodes typed values in one encoding.
func Encode(name string, words []string, o Options) (*table.Specimen, error) {
	e, err := find(name)
	if err != nil {
		return nil, err
	}
	if o.Type == "" && e.takes == texts && !isJSON(strings.Join(words, "")) {
		o.Type = "string"
	}
	v, err := parseValues(words, o)
	if err != nil {
		return nil, err
	}
	s := e.apply(v)
	return s, s.Err
}

// All tries every encoding, and puts the smallest first and those that do not suit last.
func All(words []string, o Options) (all []*table.Specimen, err error) {
	v, err := parseValues(words, o)
	if err != nil {
		return nil, err
	}
	for _, e := range catalogue() {
		all = append(all, e.apply(v))
	}
	size := func(s *table.Specimen) int {
		if s.Err != nil {
			return 1 << 40
		}
		return len(s.Bytes)
	}
	slices.SortStableFunc(all, func(a, b *table.Specimen) int { return size(a) - size(b) })
	return all, nil
}

func (e encoding) blank() *table.Specimen {
	idea, _ := e.glossary.Define(e.term) // a test looks each one up
	return &table.Specimen{Encoding: e.name, Idea: idea}
}

func (e encoding) apply(shared *values) *table.Specimen {
	s, v := e.blank(), *shared
	s.Type, s.Plain, v.Count = v.Type, len(v.plainBytes(v.plain)), len(v.plain)
	err := e.suits(&v)
	if err == nil {
		err = e.encode(s, &v)
	}
	if err == nil && s.Root == nil {
		err = e.read(s, v.Options)
	}
	if err == nil {
		err = explain(s, s.Root)
	}
	if err != nil {
		s = e.blank()
		s.Err = err
	}
	return s
}

func (e encoding) suits(v *values) error {
	is := map[string]string{"string": "text", "float": "not a whole number", "double": "not a whole number", "record": "a record"}[v.Type]
	switch {
	case !slices.Contains(e.takes.types(), v.Type):
		return fmt.Errorf("%s takes %s, and %s is %s", e.name, e.takes, v.example(), cmp.Or(is, "a number"))
	case v.huge && e.name != "varint":
		return fmt.Errorf("%s takes integers up to 9223372036854775807; only varint goes higher", e.name)
	}
	return nil
}

// Decode explains bytes in an encoding.
func Decode(name string, data []byte, o Options) (*table.Specimen, error) {
	e, err := find(name)
	if err != nil {
		return nil, err
	}
	if o.Type != "" && !slices.Contains(e.takes.types(), o.Type) {
		return nil, fmt.Errorf("%s holds %s, and not %s", e.name, e.takes, o.Type)
	}
	if len(data) == 0 || len(data) > 8*Most || o.Count > Most {
		return nil, fmt.Errorf("decoding takes from 1 to %s, for up to %s", text.Count(8*Most, "byte"), text.Count(Most, "value"))
	}
	// Where the bytes do not say what type they hold, the first that fits them is taken.
	var first error
	for _, typeName := range e.takes.types() {
		s := e.blank()
		if s.Bytes, s.Type = data, typeName; o.Type != "" && o.Type != typeName {
			continue
		}
		if err = e.read(s, o); err == nil {
			err = explain(s, s.Root)
		}
		if err == nil {
			s.Plain = plainSize(s)
			return s, nil
		}
		first = cmp.Or(first, err)
	}
	if errors.As(first, new(Missing)) {
		return nil, first
	}
	return nil, BadBytes{fmt.Errorf("these bytes are not %s: %w", e.name, first)}
}

// BadBytes is the error for bytes that do not decode.
type BadBytes struct{ error }

// Missing is the error for bytes that cannot be decoded without being told more.
type Missing string

func (m Missing) Error() string { return string(m) }

// plainSize is what encoding the decoded values again would be measured against.
func plainSize(s *table.Specimen) int {
	o := Options{Type: s.Type}
	if strings.HasPrefix(s.Type, "int") && s.Encoding != "plain" && s.Encoding != "dictionary" && s.Encoding != "byte-stream-split" {
		o.Type = ""
	}
	v, err := parseValues(s.Values, o)
	if err != nil { // NaN and the infinities are spelled as strings
		return len(s.Values) * sizeOf(s.Type)
	}
	s.Type = v.Type
	return cmp.Or(s.Plain, len(v.plainBytes(v.plain)))
}

const mostSteps = 200

// explain adds the steps for a node: its own, and those of its parts unless its figure draws them.
func explain(s *table.Specimen, n *layout.Node) error {
	if n.Kind == layout.KindError {
		return fmt.Errorf("at byte %d, %s", n.Span.Offset(), n.Summary)
	}
	if s.Truncated = len(s.Steps) == mostSteps; s.Truncated {
		return nil
	}
	// These only repeat what the size, a miniblock's figure or a block's figure says.
	repeats := n.Name == "bit_widths" || n.Name == "min_delta" || n.Name == "values" && n.Term != "hybrid" && n.Kind != "run"
	if n.Explain != nil && !repeats {
		figure, err := n.Figure()
		if err != nil {
			return err
		}
		if n.Kind == layout.KindValue || n.Kind == "run" && n.Label == "" {
			figure.Title = n.Title()
		}
		s.Steps = append(s.Steps, table.SpecimenStep{Node: n, Figure: figure})
	}
	if slices.Contains([]string{"run", "miniblock", "header", "stream", layout.KindValue}, n.Kind) {
		return nil
	}
	for child, err := range n.Children() {
		if err == nil {
			err = explain(s, child)
		}
		if err != nil || s.Truncated {
			return err
		}
	}
	return nil
}
