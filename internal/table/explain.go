package table

import (
	"fmt"
	"math"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

// ExplainInteger says what a stored integer counts in a field, or "" if it is just itself.
func (f *Field) ExplainInteger(n int64) string {
	switch f.Kind {
	case Decimal:
		return fmt.Sprintf("%d, with the point %s from the right", n, text.Count(f.Scale, "place"))
	case Date:
		return fmt.Sprintf("%d days since 1970-01-01", n)
	case Time:
		return fmt.Sprintf("%d %s since midnight", n, f.Unit)
	case Timestamp:
		return fmt.Sprintf("%d %s since 1970-01-01", n, f.Unit)
	case Uint:
		if n < 0 {
			return fmt.Sprintf("%d, read without its sign", n)
		}
	default:
	}
	return ""
}

// ExplainFloat draws the sign, exponent and fraction of an IEEE 754 number of 2, 4 or 8 little-endian bytes.
func ExplainFloat(f *layout.Figure, data []byte) {
	exponentBits := map[int]int{2: 5, 4: 8, 8: 11}[len(data)]
	fractionBits := 8*len(data) - 1 - exponentBits
	word := encodings.Packed(data, 8*len(data), 0, false)
	exponent, bias := int(word>>fractionBits&(1<<exponentBits-1)), 1<<(exponentBits-1)-1
	fraction := math.Ldexp(float64(word&(1<<fractionBits-1)), -fractionBits)
	power, factor := fmt.Sprintf("2^(%d−%d)", exponent, bias), "× "+strconv.FormatFloat(1+fraction, 'g', 10, 64)
	switch exponent {
	case 0:
		power, factor = fmt.Sprintf("2^%d", 1-bias), "× "+strconv.FormatFloat(fraction, 'g', 10, 64)
	case 1<<exponentBits - 1:
		if power, factor = "all ones", "infinity"; fraction != 0 {
			factor = "not a number"
		}
	}
	sign := [2]string{"+", "−"}[word>>(8*len(data)-1)]
	f.Draw(layout.Strip{Bytes: data, LSB: true, Rows: []string{"part", "means"}, Fields: []layout.BitField{
		layout.Field(fractionBits, "fraction", factor), layout.Marked(exponentBits, "exponent", power), layout.Field(1, "sign", sign),
	}})
}
