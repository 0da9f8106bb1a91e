package specimen

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"strata/decoders/encodings"
	"strata/internal/text"
)

// Most is the limit on the number of values.
const Most = 100_000

var errTooMany = fmt.Errorf("that is more than the limit of %s", text.Count(Most, "value"))

// Types lists what values can be taken for.
var Types = []string{"int32", "int64", "float", "double", "string"}

// values is what is to be encoded.
type values struct {
	Options
	// words are the values as they were typed. ints has them too if they are integers.
	words []string
	ints  []int64
	// plain has each value's bytes, without a string's length.
	plain [][]byte
	// huge says that some integer is past the greatest signed one.
	huge bool
	// inferred says that nobody asked for the type.
	inferred bool
}

// Words cuts a line into values, at spaces and commas outside double quotes. JSON records stay whole,
// and so does what may be one number with thousands separators.
func Words(line string) []string { return split(line, true) }

func split(line string, commasStay bool) (words []string) {
	if isJSON(line) {
		return []string{line}
	}
	const separators = " ,\t\r\n"
	for line = strings.TrimLeft(line, separators); line != ""; line = strings.TrimLeft(line, separators) {
		word := line[:strings.IndexAny(line+" ", separators)]
		if spaced := line[:strings.IndexAny(line+" ", " \t\r\n")]; hasThousands(spaced) && commasStay {
			word = spaced
		}
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			word = line[:len(quoted)+strings.IndexAny(line[len(quoted):]+" ", separators)]
		}
		words, line = append(words, word), line[len(word):]
	}
	return words
}

func hasThousands(word string) bool {
	return strings.Contains(word, ",") && regexp.MustCompile(`^-?\d{1,3}(,\d{3})+$`).MatchString(word)
}

func isJSON(word string) bool {
	return strings.HasPrefix(strings.TrimLeft(word, "[ \t\r\n"), "{")
}

// expand spells out a..b and x*n, and takes the quotes off a string.
func expand(word string, into []string) ([]string, error) {
	if from, to, isRange := strings.Cut(word, ".."); isRange {
		first, err1 := strconv.ParseInt(from, 10, 62)
		last, err2 := strconv.ParseInt(to, 10, 62)
		if errors.Join(err1, err2) == nil {
			if max(last-first, first-last) >= int64(Most-len(into)) {
				return nil, errTooMany
			}
			for step := (last-first)>>63 | 1; first != last+step; first += step {
				into = append(into, strconv.FormatInt(first, 10))
			}
			return into, nil
		}
	}
	times := uint64(1)
	if value, count, starred := strings.CutLast(word, "*"); starred && value != "" {
		if n, err := strconv.ParseUint(count, 10, 62); err == nil {
			word, times = value, n
		}
	}
	if times > uint64(Most-len(into)) {
		return nil, errTooMany
	}
	return append(into, slices.Repeat([]string{word}, int(times))...), nil
}

// parseInteger reads decimal, and hex after 0x. A leading zero does not mean octal.
func parseInteger(word string) (n int64, huge, ok bool) {
	base := 10
	if len(word) > 2 && word[0] != '_' && word[len(word)-1] != '_' {
		word = strings.ReplaceAll(word, "_", "")
	}
	if strings.HasPrefix(strings.ToLower(strings.TrimLeft(word, "+-")), "0x") {
		base = 0
	}
	if n, err := strconv.ParseInt(word, base, 64); err == nil {
		return n, false, true
	}
	unsigned, err := strconv.ParseUint(word, base, 64)
	return int64(unsigned), true, err == nil
}

// typeOf is the narrowest type that holds all the words without changing them.
func typeOf(words []string) string {
	widest := 0
	for _, word := range words {
		n, huge, isInteger := parseInteger(word)
		_, err := strconv.ParseFloat(word, 64)
		switch {
		case isInteger && (huge || n != int64(int32(n))):
			widest = max(widest, 1)
		case isInteger:
		case err == nil && strings.Trim(word, "+-0123456789_") != "":
			widest = max(widest, 3)
		default:
			return "string"
		}
	}
	return Types[widest]
}

func parseValues(typed []string, o Options) (v *values, err error) {
	v = &values{Options: o, inferred: o.Type == ""}
	// With no spaces, 1,2,3 is a list. With them, 1,000 2,000 could be two numbers or four.
	if o.Type != "string" && slices.ContainsFunc(typed, func(word string) bool {
		return hasThousands(word) && (len(typed) > 1 || strings.Contains(word, ",0"))
	}) {
		return nil, errors.New("commas separate values, so write thousands without them, or as 1_000")
	}
	if len(typed) > 0 && isJSON(typed[0]) && o.Type == "" {
		v.words, v.Type = typed, "record"
		return v, nil
	}
	// Numbers may come several to a word, as in "1, 2, 3". Text keeps its spaces and commas.
	for _, words := range [][]string{split(strings.Join(typed, " "), false), typed} {
		v.words = nil
		for _, word := range words {
			if v.words, err = expand(word, v.words); err != nil {
				return nil, err
			}
		}
		if v.Type = o.Type; v.Type == "" {
			v.Type = typeOf(v.words)
		}
		if v.Type != "string" {
			break
		}
	}
	if len(v.words) == 0 {
		return nil, errors.New("there are no values")
	}
	for _, word := range v.words {
		if err := v.add(word); err != nil {
			return nil, err
		}
	}
	if v.huge && v.Signed {
		return nil, errors.New("a signed integer of 64 bits goes up to 9223372036854775807")
	}
	return v, nil
}

func (v *values) add(word string) error {
	var stored uint64
	switch v.Type {
	case "string":
		if unquoted, err := strconv.Unquote(word); err == nil && word[0] == '"' {
			word = unquoted
		}
		v.plain = append(v.plain, []byte(word))
		return nil
	case "float", "double":
		x, err := strconv.ParseFloat(word, 8*sizeOf(v.Type))
		if stored = math.Float64bits(x); err != nil {
			return fmt.Errorf("%q is no %s", word, v.Type)
		} else if _, _, isInteger := parseInteger(word); isInteger && math.Abs(x) >= 1<<53 && v.inferred {
			return fmt.Errorf("%s would be rounded, as the other values make these doubles; --type double allows that", word)
		} else if v.Type == "float" {
			stored = uint64(math.Float32bits(float32(x)))
		}
	default:
		n, huge, ok := parseInteger(word)
		if !ok || v.Type == "int32" && (huge || n != int64(int32(n))) {
			return fmt.Errorf("%q is no %s", word, v.Type)
		}
		stored, v.ints, v.huge, v.Signed = uint64(n), append(v.ints, n), v.huge || huge, v.Signed || n < 0 && !huge
	}
	v.plain = append(v.plain, binary.LittleEndian.AppendUint64(nil, stored)[:sizeOf(v.Type)])
	return nil
}

// sizeOf is the size of a type's values in bytes, or 0 if they vary.
func sizeOf(typeName string) int {
	return map[string]int{"int32": 4, "float": 4, "int64": 8, "double": 8}[typeName]
}

func (v *values) plainBytes(some [][]byte) []byte {
	if v.Type == "string" {
		return encodings.AppendPrefixed(nil, some)
	}
	return slices.Concat(some...)
}

// example names a value that shows why the values have their type.
func (v *values) example() string {
	at := slices.IndexFunc(v.words, func(word string) bool { return typeOf([]string{word}) == v.Type })
	return text.Brief(v.words[max(at, 0)], 24)
}
