package specimen

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"strata/decoders/encodings"
	"strata/decoders/hadoop"
	"strata/decoders/record"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// item is one of several that lie end to end.
type item struct {
	size        int
	value, says string
	draw        func(*layout.Figure, []byte)
}

// readItems gives a specimen a node for each item, and returns their values.
func readItems(s *table.Specimen, next func(data []byte) (item, error)) (values []string, err error) {
	s.Root = layout.NewRoot(source.FromBytes(s.Encoding, s.Bytes))
	var nodes []*layout.Node
	for at := 0; at < len(s.Bytes); {
		it, err := next(s.Bytes[at:])
		if err != nil {
			return nil, fmt.Errorf("at byte %d, %w", at, err)
		}
		nodes = append(nodes, &layout.Node{
			Name: strconv.Itoa(len(nodes)), Label: fmt.Sprint("#", len(nodes)), Kind: layout.KindValue, Class: layout.Data, Value: it.value,
			Span: s.Root.Span.Space.Span(int64(at), int64(it.size)), Explain: record.Explain(it.says, s.Bytes[at:at+it.size], it.draw),
		})
		if values, at = append(values, it.value), at+it.size; len(values) > Most {
			return nil, errTooMany
		}
	}
	s.Root.Fill = func(t *layout.Tile) error {
		for _, n := range nodes {
			t.Add(n)
		}
		return nil
	}
	return values, nil
}

func readVarints(s *table.Specimen, o Options) (err error) {
	s.Values, err = readItems(s, func(data []byte) (item, error) {
		stored, size, err := encodings.Uvarint(data, 0)
		it := item{size: size, value: strconv.FormatUint(stored, 10), draw: func(f *layout.Figure, data []byte) { f.Draw(layout.VarintStrip(data)) }}
		if o.Signed {
			it.value, it.draw = strconv.FormatInt(encodings.Unzigzag(stored), 10), record.ZigzagVarint
		}
		it.says = fmt.Sprintf("%s takes %s.", it.value, text.Count(size, "byte"))
		return it, err
	})
	return err
}

func readZigzag(s *table.Specimen, _ Options) error { return readVarints(s, Options{Signed: true}) }

func readVInts(s *table.Specimen, _ Options) (err error) {
	s.Values, err = readItems(s, func(data []byte) (item, error) {
		c := hadoop.Cursor{Data: data}
		value := strconv.FormatInt(c.VInt(), 10)
		return item{c.At, value, fmt.Sprintf("%s takes %s.", value, text.Count(c.At, "byte")), hadoop.DrawVInt}, c.Err
	})
	return err
}

// encodeLetters is the textbook's run-length encoding: each letter, then in digits how often it comes.
func encodeLetters(s *table.Specimen, v *values) error {
	if len(v.plain) > 1 && slices.ContainsFunc(v.plain, func(word []byte) bool { return utf8.RuneCount(word) != 1 }) {
		return errors.New("rle takes one word such as aaabcc, or single letters; dictionary is for words that repeat")
	}
	word := string(slices.Concat(v.plain...))
	if word == "" || !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsDigit) {
		return errors.New("rle takes letters: it spells its counts in digits, so a digit among the values would pass for one")
	}
	for s.Plain = len(word); word != ""; {
		letter, size := utf8.DecodeRuneInString(word)
		rest := strings.TrimLeft(word, string(letter))
		s.Bytes, word = strconv.AppendInt(utf8.AppendRune(s.Bytes, letter), int64((len(word)-len(rest))/size), 10), rest
	}
	return nil
}

func readLetters(s *table.Specimen, _ Options) error {
	var word strings.Builder
	_, err := readItems(s, func(data []byte) (item, error) {
		letter, size := utf8.DecodeRune(data)
		end := size
		for end < len(data) && data[end] >= '0' && data[end] <= '9' {
			end++
		}
		count, err := strconv.Atoi(string(data[size:end]))
		if err != nil || unicode.IsDigit(letter) {
			return item{}, errors.New("a letter and then its count should follow")
		} else if count > 8*Most-word.Len() {
			return item{}, errTooMany
		}
		run := strings.Repeat(string(data[:size]), count)
		word.WriteString(run)
		return item{end, table.Quote(run), fmt.Sprintf("%s comes %s: %s.", data[:size], text.Count(count, "time"), text.Brief(run, 40)), record.Letters}, nil
	})
	s.Values, s.Plain = []string{table.Quote(word.String())}, word.Len()
	return err
}
