package variant

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"strata/internal/table"
)

func fromHex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

// keys is the metadata of "a" and "b".
var keys = fromHex("11 02 00 01 02 61 62")

func spell(value []byte) (string, error) {
	metadata, _ := readMetadata(keys)
	out, err := (&speller{metadata: metadata}).appendBytes(nil, value, 0)
	return string(out), err
}

// The bytes are worked out from the specification's tables.
func TestEveryTypeIsSpelled(t *testing.T) {
	for encoded, want := range map[string]string{
		"00": "null", "04": "true", "08": "false", "0c de": "-34", "10 d2 04": "1234", "14 c7 cf ff ff": "-12345",
		"18 ea 16 b0 4c 02 00 00 00": "9876543210", "1c 00 00 00 00 00 00 f8 3f": "1.5", "38 00 00 20 c1": "-10",
		"20 02 ce 04 00 00": `"12.30"`, "24 01 ff ff ff ff ff ff ff ff": `"-0.1"`,
		"28 03 00 00 00 00 00 00 00 00 01 00 00 00 00 00 00 00": `"18446744073709551.616"`,
		"2c ff ff ff ff": `"1969-12-31"`, "44 41 42 0f 00 00 00 00 00": `"00:00:01.000001"`,
		"30 41 42 0f 00 00 00 00 00": `"1970-01-01T00:00:01.000001Z"`, "34 41 42 0f 00 00 00 00 00": `"1970-01-01T00:00:01.000001"`,
		"48 41 42 0f 00 00 00 00 00": `"1970-01-01T00:00:00.001000001Z"`, "4c 41 42 0f 00 00 00 00 00": `"1970-01-01T00:00:00.001000001"`,
		"3c 02 00 00 00 68 69": `"aGk="`, "40 02 00 00 00 68 69": `"hi"`, "09 68 1b": `"h\u001b"`,
		"50 f81d4fae7dec11d0a76500a0c91e6bf6": `"f81d4fae-7dec-11d0-a765-00a0c91e6bf6"`,
		"02 02 00 01 01 00 02 04 08":          `{"a":false,"b":true}`, "02 00 00": "{}",
		"17 02 00 00 00 00 00 01 00 03 00 00 0c 07": "[null,7]",
	} {
		if got, err := spell(fromHex(encoded)); got != want || err != nil {
			t.Errorf("%s is %s, want %s: %v", encoded, got, want, err)
		}
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for encoded, want := range map[string]string{
		"": "ends before", "14 01": "ends before", "13 ff ff ff ff": "ends before", "02 01 05 00 01 00": "key 5",
		"02 02 00 00 00 01 02 00 00": "twice", "02 02 00 01 00 00 01 00": "overlap",
	} {
		if _, err := spell(fromHex(encoded)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", encoded, want, err)
		}
	}
	if _, err := spell(fromHex("fc")); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a new type gives %v", err)
	}
}

func TestAValueBesideATypedValueIsRefusedAtItsRow(t *testing.T) {
	parts := &table.Field{Kind: table.Struct, Children: []*table.Field{
		{Name: MetadataName, Kind: table.Binary}, {Name: ValueName, Kind: table.Binary}, {Name: typedName, Kind: table.Int},
	}}
	v := &table.Vector{Len: 2, Children: []*table.Vector{{Len: 2}, {Len: 2, Present: []byte{0, 1}}, {Len: 2, Ints: []int64{34, 35}}}}
	v.Children[0].Bytes.Add(keys)
	v.Children[0].Bytes.Add(keys)
	v.Children[1].Bytes.Add([]byte{0})
	var dst table.Vector
	if sound, err := NewRebuilder(parts, "").Rebuild(&dst, v); sound != 1 || err == nil || string(dst.Bytes.At(0)) != "34" {
		t.Errorf("%d sound, %v", sound, err)
	}
}
