package decoders_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"strata/decoders"
	"strata/decoders/textfile"
	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
)

func utf16(text string) string {
	return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return out.String()
}

func readText(t *testing.T, text string, options textfile.Options) (string, error) {
	file, err := decoders.Open(source.FromBytes("file", []byte(text)), decoders.Options{Text: options})
	if err != nil {
		return "", err
	}
	rows, err := export(t, file, 0, -1, 2)
	return strings.Join(rows, ""), err
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	const want = `{"id":"1","name":"Zürich, CH"}` + "\n" + `{"id":"2","name":"Oslo"}` + "\n"
	const clean = "id,name\n1,\"Zürich, CH\"\n2,Oslo\n"
	for name, text := range map[string]string{
		"CR alone":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 with tabs":       utf16("id\tname\r\n1\tZürich, CH\r\n2\tOslo\r\n"),
		"UTF-16 in gzip":         gzipped(utf16(clean)),
		"a line of spaces":       strings.Replace(clean, "\n2", "\n   \n2", 1),
		"a space after commas":   "id, name\n1, \"Zürich, CH\"\n2, Oslo\n",
		"a space but for quotes": "id, name\n1,\"Zürich, CH\"\n2, Oslo\n",
		"a title":                "Cities\n\n" + clean,
		"a padded title":         "Cities,\n,\n" + clean,
		"a title with a comma":   "Cities, by size\nid;name\n1;Zürich, CH\n2;Oslo\n",
		"a comment":              "# cities, by size, in all\n" + clean,
		"DOS's ^Z":               clean + "\x1a",
		"Excel's hint":           "sep=|\nid|name\n1|Zürich, CH\n2|Oslo",
		"JSON under a comment":   "// exported\n[" + strings.Replace(want, "\n", ",", 1) + "]",
		"JSON in UTF-16":         utf16(want),
		"indented JSON values":   strings.ReplaceAll(want, `,"name"`, ",\n  \"name\""),
		"XML in Latin-1":         "<?xml version='1.0' encoding='ISO-8859-1'?><a><r><id>1</id><name>Z\xfcrich, CH</name></r><r><id>2</id><name>Oslo</name></r></a>",
		"XML's own entity":       `<!DOCTYPE a [<!ENTITY z "Zürich">]><a><r><id>1</id><name>&z;, CH</name></r><r><id>2</id><name>Oslo</name></r></a>`,
	} {
		if got, err := readText(t, text, textfile.Options{}); got != want || err != nil {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
	}
}

func TestTextThatCouldBeMisread(t *testing.T) {
	for text, want := range map[string]string{
		"ORCID,n\nx,1\n":                     `{"ORCID":"x","n":"1"}`,
		"PARENT,n\n1,PAR1":                   `{"PARENT":"1","n":"PAR1"}`,
		"a,n\nx\x00,1\n":                     `{"a":"x\u0000","n":"1"}`,
		"name\nRoe, A\nDoe, B\n":             `{"name":"Roe, A"}{"name":"Doe, B"}`,
		"1,5;2,5\n3,5;4,5\n":                 `{"_col0":"1,5","_col1":"2,5"}{"_col0":"3,5","_col1":"4,5"}`,
		"a,,\nb,x,y\nc,z,w\n":                `{"a":"b","_col1":"x","_col2":"y"}{"a":"c","_col1":"z","_col2":"w"}`,
		"1,N/A\n2,5\n":                       `{"_col0":"1","_col1":"N/A"}{"_col0":"2","_col1":"5"}`,
		"a;b, c\nx;1,5\n":                    `{"a":"x","b, c":"1,5"}`,
		"Bank;1\nFrom;May\n\na;b;n\nx;y;1\n": `{"a":"x","b":"y","n":"1"}`,
		"1,7,K1\n2,8,90\n":                   `{"_col0":"1","_col1":"7","_col2":"K1"}{"_col0":"2","_col1":"8","_col2":"90"}`,
		"id,2019,2020\n1,5,6\n":              `{"id":"1","2019":"5","2020":"6"}`,
		"x,,\n1,7,K1\n2,8,90\n3,9,91\n":      `{"x":"1","_col1":"7","_col2":"K1"}{"x":"2","_col1":"8","_col2":"90"}{"x":"3","_col1":"9","_col2":"91"}`,
		"1,2\n":                              `{"_col0":"1","_col1":"2"}`,
		"a\tn\n\"Big\" Ben\t1\n":             `{"a":"\"Big\" Ben","n":"1"}`,
		"[id],n\nx,1\n":                      `{"[id]":"x","n":"1"}`,
		"[1.50, 1e400]":                      `{"value":1.50}{"value":1e400}`,
		"[1,2]\n[3]\n":                       `{"value":[1,2]}{"value":[3]}`,
		"{\"a\":\"\u202e\u009b\"}\n":         `{"a":"\u202e\u009b"}`,
		"<a><r k='x\ny'>t</r></a>":           `{"@k":"x y","#text":"t"}`,
	} {
		if got, err := readText(t, text, textfile.Options{}); strings.ReplaceAll(got, "\n", "") != want || err != nil {
			t.Errorf("%q: %v\n%s", text, err, got)
		}
	}
}

func TestBadTextKeepsItsRowsAndNamesThePlace(t *testing.T) {
	for _, c := range []struct {
		text string
		rows int
		says string
	}{
		{"a,b\n1,x\n2,\"y\n3,z\n", 1, "(byte 10): line 3, column 3: this quote is never closed"},
		{"a,b\n1,\"x\n2,\"y\"\n", 0, "line 2, column 3: this quote is never closed"},
		{"a,b\n1,x\n2,caf\xe9\n", 1, "line 3, column 6: the byte e9 is not UTF-8: name the character set, as in --encoding"},
		{"a,b;c\nd,e;f\n", 0, "both semicolon and comma split"},
		{"{\"a\":1}\n{\"a\":2,}\n{\"a\":3}\n", 1, "line 2, column "},
		{"{\"a\":1}\n{\"a\":NaN}\n", 1, "JSON has no NaN"},
		{gzipped("a,b\n1,x\n") + "junk", 1, "what follows the last member is not gzip"},
		{"[{\"a\":1},\n{\"a\":2}", 2, "ends before its array is closed"},
		{"[{\"a\":1}\n{\"a\":2}]", 1, "line 2, column 1: malformed JSON"},
		{"<a><r/>\n<r><b></r></a>", 1, "line 2, column 7: malformed XML: <b> is closed by </r>"},
		{`<!DOCTYPE a [<!ENTITY x SYSTEM "text_test.go">]><a><r>&x;</r></a>`, 0, "entity &x;"},
		{utf16("a,b\n1,x\n2,") + "\x00\xd8y\x00\n\x00", 1, "line 3, column 3, byte 13 of the decoded text: the text does not decode as utf-16le"},
		{strings.TrimSuffix(gzipped("a,b\n1,x\n"), "\x00"), 1, "cut short"},
		{"\x7fELF\x02\x01\x01\x00\x00\x00\x00\xff", 0, "no known format"},
	} {
		if got, err := readText(t, c.text, textfile.Options{}); strings.Count(got, "\n") != c.rows || err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: %v\n%s", c.text, err, got)
		}
	}
	if got, err := readText(t, "a\ncaf\xe9 \x80\n", textfile.Options{Encoding: "windows-1252"}); got != "{\"a\":\"café €\"}\n" || err != nil {
		t.Errorf("in windows-1252: %v\n%s", err, got)
	}
}

// longTexts are the same rows from Go's own writers, long enough for many chunks and checkpoints.
func longTexts() (texts map[string]string, values []string) {
	random, pieces := rand.New(rand.NewPCG(7, 8)), []string{"basalt", " ", ",", `"`, "\n", "地層", "<", "]", "}", "\\"}
	var asCSV, asLines, asXML bytes.Buffer
	table := csv.NewWriter(&asCSV)
	must(0, table.Write([]string{"n", "s"}))
	for n := range 12_000 {
		value := fmt.Sprintf("%0400x", random.Uint64())
		for range random.IntN(20) {
			value += pieces[random.IntN(len(pieces))]
		}
		row := struct {
			XMLName xml.Name `json:"-" xml:"r"`
			N       string   `json:"n" xml:"n"`
			S       string   `json:"s" xml:"s"`
		}{N: fmt.Sprint(n), S: value}
		values = append(values, string(must(json.Marshal(row))))
		must(0, table.Write([]string{row.N, value}))
		asLines.WriteString(values[n] + "\r\n")
		if n < 2000 {
			asXML.Write(must(xml.Marshal(row)))
		}
	}
	table.Flush()
	plain := asCSV.String()
	return map[string]string{
		"csv": plain, "jsonl": asLines.String(), "json": "[" + strings.Join(values, " ,\n") + "]", "xml": "<a>" + asXML.String() + "</a>",
		"gzip": gzipped(plain[:1000]) + gzipped(plain[1000:]), "zstd": string(must(zstd.NewWriter(nil)).EncodeAll(asCSV.Bytes(), nil)),
	}, values
}

func TestLongTextReadsTheSameFromAnywhere(t *testing.T) {
	texts, values := longTexts()
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, want := must(decoders.Open(source.FromBytes(name, []byte(text)), decoders.Options{})), values
			if name == "xml" {
				want = want[:2000]
			}
			if rows := must(analysis.Counted(t.Context(), file)).Rows; rows != int64(len(want)) {
				t.Fatalf("%d rows were counted", rows)
			}

			// A long read to the end starts from a checkpoint, and must still verify the checksum.
			for _, part := range [][2]int{{0, len(want)}, {len(want) - 1500, len(want)}, {len(want) / 2, len(want)/2 + 3}, {700, 703}} {
				count := int64(part[1] - part[0])
				if part[1] == len(want) {
					count = -1
				}
				if got := must(export(t, file, int64(part[0]), count, 3)); !slices.EqualFunc(got, want[part[0]:part[1]], sameJSON) {
					t.Errorf("rows %v differ", part)
				}
			}
			last := int64(len(want) - 1)
			found := must(analysis.Locate(t.Context(), file, last, must(must(file.Schema()).Resolve("n"))))
			if data := must(found.Steps[0].Node.Span.Load()).Data; strings.Trim(string(data), `"`) != fmt.Sprint(last) {
				t.Errorf("the last row's number is at %q", data)
			}
		})
	}
}

func TestLateKeysAreKept(t *testing.T) {
	text := strings.Repeat(`{"a":"`+strings.Repeat("x", 500)+"\"}\n", 4000) + `{"late":7}`
	file := must(decoders.Open(source.FromBytes("late", []byte(text)), decoders.Options{}))
	if rows := must(export(t, file, 0, -1, 2)); rows[4000] != "{\"late\":7}\n" {
		t.Errorf("the last row is %s", rows[4000])
	}
	path := must(analysis.WithColumns(t.Context(), file, func(schema *table.Field) ([]table.Part, error) { return schema.Resolve("late") }))
	if found := must(analysis.Locate(t.Context(), file, 4000, path)); found.Value != "7" {
		t.Errorf("the late key is %s", found.Value)
	}
}
