package decoders_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"strata/decoders"
	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// sample is a file from a real writer, with its rows as an independent reader saw them.
type sample struct {
	File, Expected, Check string
	Rows, Every           int64
	Args                  []string
	folder                string
}

func samplesIn(listing string) (samples []sample) {
	for line := range bytes.Lines(must(os.ReadFile(listing))) {
		s := sample{folder: filepath.Dir(listing), Every: 1}
		if must(0, json.Unmarshal(line, &s)); s.Expected != "" {
			samples = append(samples, s)
		}
	}
	return samples
}

func eachSample(t *testing.T, test func(t *testing.T, s sample)) {
	listings, err := filepath.Glob("../testdata/*/cases.jsonl")
	if err != nil || len(listings) == 0 {
		t.Fatal("no samples", err)
	}
	for _, listing := range listings {
		for _, s := range samplesIn(listing) {
			t.Run(s.File, func(t *testing.T) {
				t.Parallel()
				test(t, s)
			})
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s sample) bytes() []byte { return must(os.ReadFile(filepath.Join(s.folder, s.File))) }

func (s sample) open(data []byte) (table.File, error) {
	var options decoders.Options
	for pair := range slices.Chunk(s.Args, 2) {
		switch h := &options.Hive; pair[0] {
		case "--null":
			h.Null = &pair[1]
		case "--key":
			options.Keys = must(options.Keys.With(pair[1]))
		case "--aad-prefix":
			options.Keys.AADPrefix = &pair[1]
		default:
			*map[string]*string{"--schema": &h.Schema, "--serde": &h.SerDe, "--delimiter": &h.Delimiter, "--escape": &h.Escape, "--header": &options.Text.Header}[pair[0]] = pair[1]
		}
	}
	return decoders.Open(source.FromBytes(s.File, data), options)
}

func (s sample) expected() []string {
	packed := must(os.ReadFile(filepath.Join(s.folder, s.Expected)))
	return slices.Collect(strings.Lines(string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))))))
}

func export(t *testing.T, file table.File, first, count int64, workers int) ([]string, error) {
	schema, err := file.Schema()
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	err = analysis.Export{Workers: workers}.Write(t.Context(), &out, file, table.Request{Fields: schema.Children, First: first, Count: count})
	return slices.Collect(strings.Lines(out.String())), err
}

// sameJSON compares token by token, so that key order counts and numbers compare by value and sign.
func sameJSON(a, b string) bool {
	left, right := json.NewDecoder(strings.NewReader(a)), json.NewDecoder(strings.NewReader(b))
	left.UseNumber()
	right.UseNumber()
	for {
		x, leftErr := left.Token()
		y, rightErr := right.Token()
		if leftErr != nil || rightErr != nil {
			return errors.Is(leftErr, io.EOF) && errors.Is(rightErr, io.EOF)
		}
		m, isNumber := x.(json.Number)
		if n, both := y.(json.Number); isNumber && both {
			p, _ := new(big.Rat).SetString(m.String())
			q, _ := new(big.Rat).SetString(n.String())
			x, y = [2]any{p.String(), m[0] == '-'}, [2]any{q.String(), n[0] == '-'}
		}
		if x != y {
			return false
		}
	}
}

func TestRowsMatchAnIndependentReader(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		file := must(s.open(s.bytes()))
		rows, err := export(t, file, 0, -1, 1)
		if err != nil || int64(len(rows)) != s.Rows {
			t.Fatalf("%d rows, want %d: %v", len(rows), s.Rows, err)
		}
		for i, want := range s.expected() {
			if got := rows[int64(i)*s.Every]; !sameJSON(got, want) {
				t.Fatalf("row %d:\n got %s\nwant %s", int64(i)*s.Every, got, want)
			}
		}
		if parallel := must(export(t, file, 0, -1, 5)); !slices.Equal(parallel, rows) {
			t.Error("five workers give other rows than one")
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range min(s.Rows, 12) {
			first := random.Int64N(s.Rows)
			end := min(first+1+random.Int64N(40), s.Rows)
			if part := must(export(t, file, first, end-first, 2)); !slices.Equal(part, rows[first:end]) {
				t.Fatalf("rows %d to %d differ when sought", first, end)
			}
		}
	})
}

// visit walks a tree, explaining some nodes of each list, and fails unless children cover their parent exactly.
func visit(t *testing.T, n *layout.Node, depth int, see func(*layout.Node)) {
	see(n)
	if n.Position < 3 || n.Position%97 == 0 {
		if figure := must(n.Figure()); len(figure.Sentences) == 0 {
			t.Errorf("%s has no explanation", n.Path())
		} else {
			checkStrips(t, n, figure)
		}
		must(n.FindRows())
	}
	if depth == 0 {
		return
	}
	covered := map[*layout.Space]int64{n.Span.Space: n.Span.Start}
	for child, err := range n.Children() {
		if err != nil {
			t.Fatal(err)
		}
		if child.Span.Start != covered[child.Span.Space] {
			t.Fatalf("%s starts at bit %d, not %d", child.Path(), child.Span.Start, covered[child.Span.Space])
		}
		covered[child.Span.Space] = child.Span.End
		if child.Position%31 == 0 {
			if named := must(n.Named(child.Name)); named == nil || named.Position != child.Position {
				t.Fatalf("%s is not found by its name", child.Path())
			}
		}
		visit(t, child, depth-1, see)
	}
	if end := covered[n.Span.Space]; n.Fill != nil && end != n.Span.End {
		t.Fatalf("the children of %s end at bit %d, not %d", n.Path(), end, n.Span.End)
	}
	if inner, err := n.ContentSpan(); n.Opens != nil && err == nil && covered[n.Opens] != inner.End {
		t.Fatalf("the space of %s is covered to bit %d of %d", n.Path(), covered[n.Opens], inner.End)
	}
}

func checkStrips(t *testing.T, n *layout.Node, figure *layout.Figure) {
	for _, strip := range figure.Strips {
		bits := 0
		for _, field := range strip.Fields {
			if bits += field.Bits; len(field.Lines) != len(strip.Rows) {
				t.Errorf("%s: a field has %d texts for %d rows", n.Path(), len(field.Lines), len(strip.Rows))
			}
		}
		if bits > 8*len(strip.Bytes) {
			t.Errorf("%s: a strip has %d bits of fields over %d bytes", n.Path(), bits, len(strip.Bytes))
		}
	}
}

func TestEveryBitHasAnOwner(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		file := must(s.open(s.bytes()))
		visit(t, file.Root(), -1, func(n *layout.Node) {
			if n.Kind == layout.KindError || n.Kind == layout.KindGap && s.Check == "clean" {
				t.Fatalf("%s at %s: %s", n.Kind, n.Path(), n.Summary)
			}
			wantEntries(t, file.Format().Glossary, n)
		})
	})
}

func TestLocatedBitsBelongToTheirRow(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		file, expected := must(s.open(s.bytes())), s.expected()
		for i := 0; i < len(expected); i += 1 + len(expected)/4 {
			row, want := int64(i)*s.Every, map[string]json.RawMessage{}
			if err := json.Unmarshal([]byte(expected[i]), &want); err != nil {
				t.Fatal(err)
			}
			for _, field := range must(file.Schema()).Children {
				found := must(analysis.Locate(t.Context(), file, row, []table.Part{{Field: field, Index: -1}}))
				if want[field.Name] == nil {
					want[field.Name] = []byte("null") // the row lacks this key
				}
				if !sameJSON(found.Value, string(want[field.Name])) {
					t.Fatalf("row %d of %s is %s, want %s", row, field.Name, found.Value, want[field.Name])
				}
				for _, step := range found.Steps {
					rows := must(step.Node.FindRows())
					inDictionary := slices.ContainsFunc(step.Node.Lineage(), func(n *layout.Node) bool { return n.Class == layout.Dictionary })
					if step.Role != layout.RoleBase && !inDictionary && (row < rows.First || row >= rows.First+rows.Count) {
						t.Fatalf("row %d of %s leads to %s, which belongs to %s", row, field.Name, step.Node.Path(), rows)
					}
				}
			}
		}
	})
}

func TestDamageNeverPanics(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		random := rand.New(rand.NewPCG(3, 4))
		for range 6 {
			data := s.bytes()
			if len(data) == 0 {
				return
			}
			at := random.IntN(len(data))
			if random.IntN(2) == 0 {
				at = len(data) - 1 - random.IntN(min(len(data), 500))
			}
			data[at] ^= 1 << random.IntN(8)
			file, err := s.open(data)
			if err != nil {
				continue
			}
			if _, err := export(t, file, 0, 2000, 2); err != nil && strings.Contains(err.Error(), "internal error") {
				t.Fatalf("with byte %d flipped: %v", at, err)
			}
			// Everything near the damage is opened, and the rest only at the top.
			visit(t, file.Root(), 2, func(*layout.Node) {})
			near := must(analysis.Owner(file, int64(at))).Lineage()
			visit(t, near[min(len(near)-1, 3)], 5, func(*layout.Node) {})
		}
	})
}

func TestSplitsHoldEveryRowOnce(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		file, hasBlocks := must(s.open(s.bytes())).(interface {
			table.File
			table.Uncounted
			SetSplitSize(int64)
		})
		if !hasBlocks || s.Rows == 0 {
			return
		}
		whole := must(export(t, must(s.open(s.bytes())), 0, -1, 1))
		file.SetSplitSize(700)
		var rows []string
		for offset := int64(0); len(rows) < len(whole); {
			split := must(file.Split(t.Context(), offset))
			if split.End > offset {
				rows = append(rows, must(export(t, split.File, 0, -1, 1))...)
			}
			if offset = max(split.End, offset+700); split.End == int64(len(s.bytes())) {
				break
			}
		}
		if !slices.Equal(rows, whole) {
			t.Errorf("the splits have %d rows, and the file %d", len(rows), len(whole))
		}
		if last := must(export(t, file, s.Rows-1, 1, 1)); !slices.Equal(last, whole[s.Rows-1:]) {
			t.Errorf("the last row is %s", last)
		}
	})
}
