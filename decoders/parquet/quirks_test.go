package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pierrec/lz4/v4"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// These files are put together by hand from the specification, for what no current writer produces.

// fixture is a Thrift struct, by field id. Integers are written as i32, whose wire form i64 shares.
type fixture map[int]any

func wireType(value any) byte {
	switch value.(type) {
	case int:
		return 5
	case string:
		return 8
	case []any:
		return 9
	}
	return 12
}

func encode(out []byte, value any) []byte {
	switch value := value.(type) {
	case int:
		return binary.AppendVarint(out, int64(value))
	case string:
		return append(binary.AppendUvarint(out, uint64(len(value))), value...)
	case []any:
		out = append(out, byte(len(value))<<4|wireType(value[0]))
		for _, item := range value {
			out = encode(out, item)
		}
		return out
	}
	last := 0
	for id := range 100 {
		field, ok := value.(fixture)[id]
		if !ok {
			continue
		}
		if id-last <= 15 {
			out = append(out, byte(id-last)<<4|wireType(field))
		} else {
			out = binary.AppendVarint(append(out, wireType(field)), int64(id))
		}
		out, last = encode(out, field), id
	}
	return append(out, 0)
}

type testPage struct {
	values           int
	encoding, levels encoding
	body, stored     []byte
	dictionary       bool
}

type testFile struct {
	column fixture
	codec  codecID
	pages  []testPage
	extra  fixture
}

func (f testFile) bytes() []byte {
	out, rows := []byte(magic), 0
	for _, p := range f.pages {
		if p.stored == nil {
			p.stored = p.body
		}
		header := fixture{1: 0, 2: len(p.body), 3: len(p.stored), 4: int(int32(crc32.ChecksumIEEE(p.stored))),
			5: fixture{1: p.values, 2: int(p.encoding), 3: int(p.levels), 4: int(p.levels)}}
		if p.dictionary {
			header[1], header[7], p.values = int(pageDictionary), fixture{1: p.values, 2: int(encPlain)}, 0
			delete(header, 5)
		}
		out, rows = append(encode(out, header), p.stored...), rows+p.values
	}
	f.column[4] = "x"
	chunk := fixture{2: 0, 3: fixture{1: f.column[1], 2: []any{0}, 3: []any{"x"}, 4: int(f.codec), 5: rows, 6: len(out) - 4, 7: len(out) - 4, 9: 4}}
	metadata := fixture{1: 1, 2: []any{fixture{4: "m", 5: 1}, f.column}, 3: rows, 4: []any{fixture{1: []any{chunk}, 2: 0, 3: rows}}}
	maps.Copy(metadata, f.extra)
	footer := encode(nil, metadata)
	return append(binary.LittleEndian.AppendUint32(append(out, footer...), uint32(len(footer))), magic...)
}

func open(t *testing.T, data []byte) table.File {
	file, err := Open(source.FromBytes("test", data), table.Keys{})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// values returns the column's values from a row on, separated by spaces.
func values(t *testing.T, file table.File, first int64) (string, error) {
	schema, err := file.Schema()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = analysis.Export{Workers: 2}.Write(t.Context(), &out, file, table.Request{Fields: schema.Children, First: first, Count: -1})
	return strings.TrimSpace(strings.NewReplacer(`{"x":`, "", "}\n", " ").Replace(out.String())), err
}

func wantValues(t *testing.T, file table.File, first int64, want string) {
	t.Helper()
	if got, err := values(t, file, first); got != want || err != nil {
		t.Errorf("from row %d: got %s, %v; want %s", first, got, err, want)
	}
}

func node(t *testing.T, file table.File, path string) *layout.Node {
	t.Helper()
	n, err := file.Root().Resolve(path)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func ints(numbers ...byte) (plain []byte) {
	for _, n := range numbers {
		plain = append(plain, n, 0, 0, 0)
	}
	return plain
}

func requiredInts() fixture { return fixture{1: int(typeInt32), 3: required} }

func TestBitPackedLevelsStartAtTheHighestBit(t *testing.T) {
	file := open(t, testFile{column: fixture{1: int(typeInt32), 3: optional}, pages: []testPage{
		{values: 5, levels: encBitPacked, body: append([]byte{0b11001_000}, ints(7, 8, 9)...)},
	}}.bytes())
	wantValues(t, file, 0, "7 8 null null 9")
	levels := "/row_group_0/x/page_0/body/definition_levels/"
	if n := node(t, file, levels+"4"); !n.Span.MSB || n.Span.Start&7 != 4 || n.Value != "1" {
		t.Errorf("the fifth level is %+v with value %s", n.Span, n.Value)
	}
	if padding, err := node(t, file, levels).Child(5); err != nil || padding.Kind != layout.KindPadding || !padding.Span.MSB || padding.Span.Bits() != 3 {
		t.Errorf("the levels end with %+v, %v", padding, err)
	}
}

func TestEveryFramingOfLZ4AndLZO(t *testing.T) {
	body := ints(1, 2, 3)
	// Each bare block is one run of literals; LZO's then has its end marker.
	bareLZ4 := func(data []byte) []byte { return append([]byte{byte(len(data)) << 4}, data...) }
	bareLZO := func(data []byte) []byte { return slices.Concat([]byte{17 + byte(len(data))}, data, []byte{0x11, 0, 0}) }
	sized := func(size int, data ...byte) []byte {
		return append(binary.BigEndian.AppendUint32(nil, uint32(size)), data...)
	}
	twoChunks := func(bare func([]byte) []byte) []byte {
		return slices.Concat(sized(12), sized(len(bare(body[:8])), bare(body[:8])...), sized(len(bare(body[8:])), bare(body[8:])...))
	}
	var frame bytes.Buffer
	writer := lz4.NewWriter(&frame)
	if _, err := writer.Write(body); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	for codec, framings := range map[codecID][][]byte{
		codecLZ4: {bareLZ4(body), frame.Bytes(), twoChunks(bareLZ4)}, codecLZ4Raw: {bareLZ4(body)}, codecLZO: {bareLZO(body), twoChunks(bareLZO)},
	} {
		for _, stored := range framings {
			wantValues(t, open(t, testFile{column: requiredInts(), codec: codec, pages: []testPage{{values: 3, body: body, stored: stored}}}.bytes()), 0, "1 2 3")
		}
	}
}

func TestOldWritersCarryAPrefixAcrossPages(t *testing.T) {
	page := func(shared byte, suffix string) testPage {
		single := func(n byte) []byte { return []byte{0x80, 1, 4, 1, 2 * n} }
		return testPage{values: 1, encoding: encDeltaStrings, body: slices.Concat(single(shared), single(byte(len(suffix))), []byte(suffix))}
	}
	writtenBy := func(version string) table.File {
		return open(t, testFile{column: fixture{1: int(typeByteArray), 3: required, 6: 0}, extra: fixture{6: "parquet-mr version " + version},
			pages: []testPage{page(0, "granite"), page(4, "ule"), page(6, "ar")}}.bytes())
	}
	old := writtenBy("1.7.0 (build abc)")
	wantValues(t, old, 0, `"granite" "granule" "granular"`)
	wantValues(t, old, 2, `"granular"`)
	if n := node(t, old, "/row_group_0/x/page_2/body/values/suffix_bytes/0"); n.Value != `"granular"` {
		t.Errorf("the tree shows %s", n.Gist())
	}
	if got, err := values(t, writtenBy("1.8.0"), 0); got != `"granite"` || err == nil {
		t.Errorf("a newer writer's file gave %s, %v", got, err)
	}
}

func TestAWriterMayGoBackToItsDictionary(t *testing.T) {
	const rows = 10_000 // more than a batch, so that one ends in each page
	indexed := func(entry byte) testPage {
		return testPage{values: rows, encoding: encDictionary, body: append(binary.AppendUvarint([]byte{1}, rows<<1), entry)}
	}
	plain := testPage{values: rows, body: bytes.Repeat(ints(5), rows)}
	file := open(t, testFile{column: requiredInts(), pages: []testPage{
		{values: 2, body: ints(7, 8), dictionary: true}, indexed(0), plain, indexed(1), plain, indexed(0),
	}}.bytes())
	var want string
	for _, value := range []string{"7 ", "5 ", "8 ", "5 ", "7 "} {
		want += strings.Repeat(value, rows)
	}
	wantValues(t, file, 0, strings.TrimSpace(want))
}

func TestUnknownFieldsAreNodes(t *testing.T) {
	file := open(t, testFile{column: requiredInts(), pages: []testPage{{values: 1, body: ints(5)}}, extra: fixture{77: fixture{3: []any{"new"}}}}.bytes())
	wantValues(t, file, 0, "5")
	if n := node(t, file, "/footer/field_77/field_3/0"); n.Summary != `"new"` {
		t.Errorf("got %s", n.Summary)
	}
}

func TestDamageCostsOnlyItsPage(t *testing.T) {
	sound := testFile{column: requiredInts(), pages: []testPage{{values: 2, body: ints(1, 2)}, {values: 2, body: ints(3, 4)}, {values: 2, body: ints(5, 6)}}}.bytes()
	for path, errorNode := range map[string]string{"page_1/header": "page_1", "page_1/body": "page_1/body/error"} {
		data := slices.Clone(sound)
		data[node(t, open(t, sound), "/row_group_0/x/"+path).Span.Offset()] ^= 0x0f
		file := open(t, data)
		if got, err := values(t, file, 0); got != "1 2" || err == nil || !strings.Contains(err.Error(), "/row_group_0/x/page_1 ") {
			t.Errorf("damage in %s: got %s, %v", path, got, err)
		}
		if n := node(t, file, "/row_group_0/x/"+errorNode); n.Kind != layout.KindError {
			t.Errorf("damage in %s: %s is a %s", path, errorNode, n.Kind)
		}
		if n := node(t, file, "/row_group_0/x/page_2/body/values/1"); n.Value != "6" {
			t.Errorf("damage in %s: the last value is %s", path, n.Gist())
		}
	}
}

func TestAHugeRunCostsOnlyWhatIsShown(t *testing.T) {
	const count = 2_000_000_000
	run := append(binary.AppendUvarint(nil, count<<1), 0)
	file := open(t, testFile{column: fixture{1: int(typeInt32), 3: optional}, pages: []testPage{
		{values: count, levels: encRLE, body: append(ints(byte(len(run))), run...)},
	}}.bytes())
	if n := node(t, file, "/row_group_0/x/page_0/body/definition_levels/run_0"); n.Summary != "2,000,000,000 × 0" {
		t.Errorf("got %s", n.Summary)
	}
}

func TestLevelsAreSpelledOut(t *testing.T) {
	root := &element{}
	add := func(parent *element, e element) *element {
		e.parent, e.def, e.rep = parent, parent.def+uint8(min(e.repetition, 1)), parent.rep+uint8(e.repetition/repeated)
		parent.children = append(parent.children, &e)
		return &e
	}
	list := add(add(root, element{name: "items", repetition: optional, logical: annotation{name: "LIST"}}), element{name: "list", repetition: repeated})
	sku := leaf{element: add(add(list, element{name: "element", repetition: optional}), element{name: "sku", repetition: optional})}
	for level, want := range []string{
		"`items` is null", "`items` is there, but empty", "`items` is there, `items[]` is null", "`items[]` is there, `sku` is null", "`sku` is there",
	} {
		if _, got := sku.explainDefinition(uint8(level)); got != want {
			t.Errorf("level %d: got %q, want %q", level, got, want)
		}
	}
}

func TestAnItemOfAnEmptyListIsFound(t *testing.T) {
	// Each section has its length, and then one packed group of eight levels.
	const rep = 0b10
	for def, stray := range map[byte]bool{0b11: false, 0b10: true, 0b01: true} {
		page := testPage{values: 2, levels: encRLE, body: append([]byte{2, 0, 0, 0, 3, rep, 2, 0, 0, 0, 3, def}, ints(1, 2)...)}
		data := testFile{column: fixture{1: int(typeInt32), 3: int(repeated)}, pages: []testPage{page}}.bytes()
		report, err := analysis.Check(t.Context(), source.FromBytes("test", data), open(t, data), nil)
		found := slices.ContainsFunc(report.Findings, func(f analysis.Folded) bool { return f.Code == table.BadLevels })
		if err != nil || found != stray {
			t.Errorf("definition levels %02b: %v, %v", def, report.Findings, err)
		}
	}
}
