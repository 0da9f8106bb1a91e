package hive

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"strata/internal/table"
)

func TestDatesAgreeWithTheStandardLibrary(t *testing.T) {
	for _, year := range []int{0, 1, 4, 100, 400, 1582, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 9999} {
		for monthDay := range 14 * 33 {
			spelled := fmt.Sprintf("%04d-%02d-%02d", year, monthDay/33, monthDay%33)
			want, err := time.Parse(time.DateOnly, spelled)
			if days, ok := parseDate([]byte(spelled)); ok != (err == nil) || ok && days*86400 != want.Unix() {
				t.Fatalf("%s gives %d, %v", spelled, days, ok)
			}
		}
	}
}

func TestIntegersAgreeWithTheStandardLibrary(t *testing.T) {
	for seed := range 3000 {
		spelled, bits := rapid.StringMatching(`[-+]?(0{20})?(12[789]|3276[789]|922337203685477580[789]|[0-9]{0,21})[a ]?`).Example(seed), 8<<(seed%4)
		var v table.Vector
		want, err := strconv.ParseInt(spelled, 10, bits)
		if ok := parseInt(&table.Field{Bits: bits}, []byte(spelled), &v); ok != (err == nil) || ok && v.Ints[0] != want {
			t.Fatalf("%q in %d bits gives %v", spelled, bits, v.Ints)
		}
	}
}
