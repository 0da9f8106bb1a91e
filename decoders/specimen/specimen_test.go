package specimen

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"strata/internal/table"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// The bytes are those of Parquet's Encodings.md and of ORC's specification, but for the textbook's and Hadoop's.
func TestWorkedExamples(t *testing.T) {
	for _, example := range [][3]string{
		{"bit-packing", "0..7", "88c6fa"},
		{"rle", "dddddfffgg", hex.EncodeToString([]byte("d5f3g2"))},
		{"varint", "0 1 127 128 129 16383 16384 16385", "00017f80018101ff7f808001818001"},
		{"zigzag", "0 -1 1 -2 2", "0001020304"},
		{"varint", "0 -1 1 -2 2", "0001020304"},
		{"hadoop-vint", "127 128 -112 -113 256", "7f8f809087708e0100"},
		{"orc-byte-rle", "0*100", "6100"},
		{"orc-byte-rle", "0x44 0x45", "fe4445"},
		{"orc-rle1", "7*100", "610007"},
		{"orc-rle1", "100..1", "61ff64"},
		{"orc-rle1", "2 3 6 7 11", "fb020306070b"},
		{"orc-rle2", "10000*5", "0a2710"},
		{"orc-rle2", "23713 43806 57005 48879", "5e035ca1ab1edeadbeef"},
		{"orc-rle2", "2030 2000 2020 1000000 2040 2050 2060 2070 2080 2090 2100 2110 2120 2130 2140 2150 2160 2170 2180 2190",
			"8e132b2107d01e00147028323c46505a646e78828c96a0aab4befce8"},
		{"orc-rle2", "2 3 5 7 11 13 17 19 23 29", "c609020222424246"},
		{"byte-stream-split", "-573785174 857870592 -691686237", "aa00a3bb11b4cc22c5dd33d6"},
		// The specification's fields, but in blocks of 128 and 4 miniblocks, as it says that real ones must be.
		{"delta", "1..5", "8001040502" + "0200000000"},
		{"delta", "7 5 3 1 2 3 4 5", "800104080e" + "0302000000" + "c03f000000000000"},
	} {
		s, err := Encode(example[0], Words(example[1]), Options{})
		if err != nil || hex.EncodeToString(s.Bytes) != example[2] {
			t.Errorf("%s %s: got %x, want %s (%v)", example[0], example[1], s.Bytes, example[2], err)
		}
	}
	s, err := Encode("delta-strings", Words("axis axle babble babyhood"), Options{})
	if err != nil || !strings.HasSuffix(string(s.Bytes), "axislebabbleyhood") {
		t.Errorf("delta-strings: %q, %v", s.Bytes, err)
	}
}

// Figure 3 of "Dremel: Interactive Analysis of Web-Scale Datasets" has these levels.
func TestLevelsOfTheDremelPaper(t *testing.T) {
	s, err := Encode("dremel", []string{
		`{"Name":[{"Language":[{"Code":"en-us","Country":"us"},{"Code":"en"}],"Url":"A"},{"Url":"B"},{"Language":[{"Code":"en-gb","Country":"gb"}]}]}`,
		`{"Name":[{"Url":"C"}]}`,
	}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var levels []string
	for _, line := range s.Steps[0].Figure.Listing {
		if words := strings.Fields(line); strings.HasPrefix(line, " ") && words[0] != "r" {
			levels = append(levels, words[0]+words[1])
		}
	}
	if got, want := strings.Join(levels, " "), "02 22 11 12 01 "+"03 22 11 13 01 "+"02 12 11 02"; got != want {
		t.Errorf("Code, Country and Url have levels\n%s, want\n%s", got, want)
	}
}

// stretches draws what encodings tell apart: repeats, steps, noise and outliers.
func stretches(t *rapid.T, least, greatest int64) (words []string) {
	for range rapid.IntRange(1, 4).Draw(t, "stretches") {
		value, step := rapid.Int64Range(least, greatest).Draw(t, "start"), rapid.Int64Range(-200, 200).Draw(t, "step")
		shape := rapid.IntRange(0, 4).Draw(t, "shape")
		for i := range rapid.SampledFrom([]int{1, 2, 3, 8, 11, 25, 131, 520}).Draw(t, "length") {
			n := []int64{value, value + int64(i)*step, value + int64(i*i)*step, value + int64(i*7%13), 0}[shape]
			if shape == 4 || shape == 3 && i%int(210+step) == 9 {
				n = rapid.Int64Range(least, greatest).Draw(t, "noise")
			}
			words = append(words, strconv.FormatInt(min(max(n, least), greatest), 10))
		}
	}
	return words
}

func roundTrip(t *rapid.T, name string, words, want []string, o Options) {
	s, err := Encode(name, words, o)
	if err != nil || !slices.Equal(s.Values, want) {
		t.Fatalf("%s: %v\n%v", name, err, s)
	}
	o.Type, o.Count = s.Type, len(want)
	if back, err := Decode(name, s.Bytes, o); err != nil || !slices.Equal(back.Values, want) {
		t.Fatalf("%s does not decode % x: %v", name, s.Bytes, err)
	}
}

func TestIntegersRoundTrip(t *testing.T) {
	for _, e := range catalogue() {
		t.Run(e.name, func(t *testing.T) {
			if e.blank().Idea.What == "" {
				t.Errorf("no glossary entry %q", e.term)
			}
			if !slices.Contains(e.takes.types(), "int32") {
				return
			}
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				o, width := Options{Signed: rapid.Bool().Draw(t, "signed")}, rapid.IntRange(1, 63).Draw(t, "width")
				switch e.name {
				case "bit-packing", "parquet-rle":
					o, width = Options{Width: min(width, 32)}, min(width, 32)
				case "orc-byte-rle":
					width = 7
				}
				least, greatest := int64(0), int64(1)<<width-1
				if o.Signed {
					least = -greatest - 1
				}
				words := stretches(t, least, greatest)
				roundTrip(t, e.name, words, words, o)
			})
		})
	}
}

func TestTextAndFloatsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var words, want, floats []string
		for _, s := range rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("aab é*\",.1\n")), 0, 6, -1), 1, 150).Draw(t, "text") {
			words, want = append(words, strconv.Quote(s)), append(want, table.Quote(s))
		}
		for _, name := range []string{"plain", "dictionary", "delta-length", "delta-strings"} {
			roundTrip(t, name, words, want, Options{Type: "string"})
		}
		for _, x := range rapid.SliceOfN(rapid.Float64(), 1, 20).Draw(t, "floats") {
			floats = append(floats, table.SpellFloat(x))
		}
		for _, name := range []string{"plain", "dictionary", "byte-stream-split"} {
			roundTrip(t, name, floats, floats, Options{Type: "double"})
		}
		word := rapid.StringOfN(rapid.RuneFrom([]rune("aaaaaaé")), 1, 40, -1).Draw(t, "letters")
		roundTrip(t, "rle", []string{word}, []string{table.Quote(word)}, Options{})
	})
}

// shape draws a type, as a function that draws its values.
func shape(t *rapid.T, depth int, isRecord bool) func() any {
	var draw func() any
	switch kind := rapid.IntRange(0, depth).Draw(t, "kind"); {
	case isRecord || kind == 2:
		fields := []func() any{shape(t, depth-1, false), shape(t, depth-1, false)}
		draw = func() any { return map[string]any{"a": fields[0](), "b": fields[1]()} }
	case kind == 0:
		draw = func() any { return float64(rapid.IntRange(-5, 5).Draw(t, "number")) / 2 }
	default:
		item := shape(t, depth-1, false)
		draw = func() any {
			items := []any{}
			for range rapid.IntRange(0, 3).Draw(t, "items") {
				items = append(items, item())
			}
			return items
		}
	}
	return func() any {
		if !isRecord && rapid.IntRange(0, 5).Draw(t, "null") == 3 {
			return nil
		}
		return draw()
	}
}

func TestRecordsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := shape(t, 4, true)
		var records []any
		var words []string
		for range rapid.IntRange(1, 6).Draw(t, "records") {
			records = append(records, draw())
			spelled, _ := json.Marshal(records[len(records)-1])
			words = append(words, string(spelled))
		}
		s, err := Encode("dremel", words, Options{})
		var got []any
		if err != nil || json.Unmarshal([]byte("["+strings.Join(s.Values, ",")+"]"), &got) != nil || !reflect.DeepEqual(got, records) {
			t.Fatalf("%v\nbecame %v (%v)", words, got, err)
		}
	})
}

func TestAnyBytesDecodeOrAreRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.Byte(), 1, 24).Draw(t, "bytes")
		for _, name := range Names() {
			_, err := Decode(name, data, Options{Width: 3})
			if err != nil && !errors.As(err, new(BadBytes)) && !errors.As(err, new(Missing)) {
				t.Fatalf("%s: %v", name, err)
			}
		}
	})
}

func TestUnsuitedValuesAreToldWhy(t *testing.T) {
	for _, example := range [][3]string{
		{"delta", "1 2.5", "2.5 is not a whole number"},
		{"bit-packing", "3 -1", "no room for a sign"},
		{"orc-byte-rle", "1 256", "from 0 to 255, and 256 is none"},
		{"rle", "aa11", "a digit among the values"},
		{"varint", "Oslo", "Oslo is text"},
		{"dremel", `{"a":1} {"a":"x"}`, `"a" holds both int64 and string`},
		{"plain", fmt.Sprint("0..", Most), "limit of 100,000 values"},
		{"detla", "1", `did you mean "delta"`},
	} {
		if _, err := Encode(example[0], Words(example[1]), Options{}); err == nil || !strings.Contains(err.Error(), example[2]) {
			t.Errorf("%s %s: got %v, want %q", example[0], example[1], err, example[2])
		}
	}
}
