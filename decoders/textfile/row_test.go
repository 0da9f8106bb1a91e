package textfile

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestTheRowKernelAgreesWithItsPortableForm(t *testing.T) {
	defer func(usual bool) { hasKernel = usual }(hasKernel)
	usual, random := hasKernel, rand.New(rand.NewPCG(3, 4))
	some := func(pieces ...string) (text string) {
		for range random.IntN(1 << random.IntN(6)) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 20_000 {
		var fields []string
		for range 1 + random.IntN(12) {
			fields = append(fields, []string{some("a", "é", " "), `"` + some("a", "bcdef", ",", `""`, "\n", "\r") + `"`}[random.IntN(2)])
		}
		text := []byte(strings.Join(fields, ",") + []string{"\n", "\r\n", "\r", ""}[random.IntN(4)] + some("x", `"`, ",", "\n") + strings.Repeat("\"\n,", 30))
		if random.IntN(2) == 0 {
			text[random.IntN(len(text))] = "\",\n\ra\xff"[random.IntN(6)]
		}
		d, atEnd := &delimited{delimiter: ',', quote: []int{'"', '"', '"', -1}[random.IntN(4)], escape: -1}, random.IntN(2) == 0
		data, room := text[:len(text)-random.IntN(100)%len(text)], random.IntN(30)
		run := func(withKernel bool) []any {
			hasKernel = withKernel
			length, err := d.cut(data, false, atEnd)
			return []any{length, fmt.Sprint(err), d.split(data[:length], make([]field, 0, room))}
		}
		if got, want := run(usual), run(false); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q:\n got %v\nwant %v", data, got, want)
		}
	}
}
