package jsonwalk

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"encoding/json/jsontext"
)

func someValue(random *rand.Rand, depth int) string {
	one := func(options ...string) string { return options[random.IntN(len(options))] }
	space := func() string { return one("", "", "", " ", "\r\n\t") }
	text := func() string {
		var inside string
		for range random.IntN(6) {
			inside += one("a", "some words", " ", "é", "\xff", "\x7f", `\"`, `\\`, `\/`, `\n`, `\u00E9`, `\ud800`, `\ud83d\ude00`, "{[,:")
		}
		return `"` + inside + `"`
	}
	var parts []string
	switch kind := random.IntN(5); {
	case kind == 0:
		return one("", "-") + one("0", "7", "1234567", "12345678", "12345678901234567") + one("", ".0", ".000000001") + one("", "", "e5", "E+05", "e-123456789")
	case kind == 1:
		return one("true", "false", "null")
	case kind == 2 || depth == 0:
		return text()
	case kind == 3:
		for range random.IntN(4) {
			parts = append(parts, space()+someValue(random, depth-1)+space())
		}
		return "[" + strings.Join(parts, ",") + space() + "]"
	}
	for range random.IntN(4) {
		parts = append(parts, space()+text()+space()+":"+space()+someValue(random, depth-1)+space())
	}
	return "{" + strings.Join(parts, ",") + space() + "}"
}

func agreeWithTheLibrary(t *testing.T, data []byte) {
	t.Helper()
	decoder, want := jsontext.NewDecoder(bytes.NewReader(data), Lenient...), Unsound
	if _, err := decoder.ReadValue(); err == nil {
		want = int(decoder.InputOffset())
	}
	if got := ValueEnd(data, SkipSpace(data, 0)); got != want {
		t.Fatalf("%.200q ends at %d, want %d", data, got, want)
	}
	compact, err := jsontext.AppendFormat(nil, data, Lenient...)
	if got, sound := AppendCompact(nil, data); sound != (err == nil) || sound && !bytes.Equal(got, compact) {
		t.Fatalf("%.200q becomes %.200q, want %.200q, %v", data, got, compact, err)
	}
	if err != nil || data[0] != '{' {
		return
	}
	decoder.Reset(bytes.NewReader(data), Lenient...)
	_, _ = decoder.ReadToken()
	EachMember(data, func(m Member) {
		token, _ := decoder.ReadValue()
		key, _ := jsontext.AppendUnquote(nil, token)
		value, _ := decoder.ReadValue()
		if string([]rune(string(m.Key))) != string(key) || !bytes.Equal(data[m.Value:m.To], value) {
			t.Fatalf("%q has the member %q: %q, want %q: %q", data, m.Key, data[m.Value:m.To], key, value)
		}
	})
	if decoder.PeekKind() != '}' {
		t.Fatalf("%q has more members", data)
	}
}

func TestTheScannerAgreesWithTheLibrary(t *testing.T) {
	const strays = "\x00\x1f \n\"\\/{}[],:.-+eE0189afgtnu@`\x7f\x80\xb0\xff"
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		data := []byte(someValue(random, 3))
		at, stray := random.IntN(len(data)), strays[random.IntN(len(strays))]
		for _, variant := range [][]byte{data, data[:at], slices.Concat(data[:at], data[at+1:]), slices.Concat(data[:at], []byte{stray}, data[at:]),
			slices.Concat(data[:at], []byte{stray}, data[at+1:]), append(slices.Clip(data), stray)} {
			agreeWithTheLibrary(t, variant)
		}
	}
	for _, levels := range []int{mostLevels, mostLevels + 1} {
		agreeWithTheLibrary(t, []byte(strings.Repeat("[", levels)+strings.Repeat("]", levels)))
	}
}
