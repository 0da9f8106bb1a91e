package predicate

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"strata/internal/table"
)

var schema = &table.Field{Kind: table.Struct, Children: []*table.Field{
	{Name: "n", Kind: table.Int, Bits: 32}, {Name: "city", Kind: table.String, ID: 1}, {Name: "at", Kind: table.Timestamp, Unit: table.Millis, ID: 2},
	{Name: "tags", Kind: table.List, ID: 3, Children: []*table.Field{{Name: "element", Kind: table.Struct, Children: []*table.Field{{Name: "k", Kind: table.Int}}}}},
	{Name: "day", Kind: table.Date, ID: 4}, {Name: "price", Kind: table.Decimal, Precision: 9, Scale: 2, ID: 5},
}}

func TestMistakesHaveTheirPlace(t *testing.T) {
	for clause, want := range map[string]string{
		"":                                 "1: expected a column, but found the end",
		"n > 1 and citty = 'é'":            `11: no column "citty"; did you mean "city"?`,
		"city = 'é' and n = 'x'":           `20: "n" is an int32, and 'x' is not a number`,
		`city = "Oslo"`:                    "8: expected a value, but found the name \"Oslo\"; text takes single quotes",
		"city = 'Oslo":                     "8: this quote is never closed",
		"(n > 1":                           "7: expected ), but found the end",
		"n > 1 && n < 2":                   "7: write AND, OR and NOT as words",
		"day = 2024-01-31":                 "7: a predicate has no arithmetic, and a date takes single quotes",
		"day = '2023-02-29'":               "7: \"day\" is a date, and '2023-02-29' is not a date",
		"tags.k = 1":                       "1: \"tags.k\" lies inside a list",
		"tags = 1":                         "8: \"tags\" is a list, and can only be tested with IS NULL",
		"n like '1%'":                      "8: \"n\" is an int32, and LIKE takes text",
		"lower(city) = 'x'":                "1: a predicate has no functions",
		"n":                                "2: expected one of =",
		strings.Repeat("(", 300) + "n = 1": "201: parentheses are nested past the limit",
	} {
		if _, err := Parse(clause, schema); err == nil || !strings.Contains(err.Error(), "at character "+want) {
			t.Errorf("%.30s: %v, want %s", clause, err, want)
		}
	}
}

func TestLiteralsTakeTheColumnsType(t *testing.T) {
	const noon = 1706702400 // 2024-01-31T12:00:00Z
	for _, c := range []struct {
		clause string
		value  any
		want   bool
	}{
		{"N = 5", 5, true}, {"5.5 > n", 5, true}, {"n = 5.5", 5, false}, {"n != 5.5", 5, true}, {"n >= -5.5", -6, false}, {"n < 1e30", 5, true}, {"n > -1e30", 5, true},
		{"n = '1_000'", 1000, true}, {"n not in (1, null)", 5, false}, {"not n = null", 5, false}, {"n not between 1 and 4", 5, true},
		{"price = 12.3", 1230, true}, {"price <= decimal '12.299'", 1230, false},
		{"at = timestamp '2024-01-31 13:00+01:00'", noon * 1000, true}, {"at > '2024-01-31T12:00:00.0005Z'", noon*1000 + 1, true}, {"at < date '2024-02-01'", noon * 1000, true},
		{"day = '2024-1-31'", noon / 86400, true}, {"day < '2024-01-31 00:00:01'", noon / 86400, true}, {"day = '1969-12-31'", -1, true},
		{"city > 9", " 10 ", true}, {"city > '9'", "10", false}, {"not city > 9", "n/a", false}, {"city = 9007199254740993", "9007199254740992", false},
		{"city >= date '2024-01-31'", "2024-01-31T00:00:00Z", true}, {"city = true", "TRUE", true}, {"city = 'it''s'", "it's", true},
		{`city like '5!%' escape '!'`, "5%", true}, {`city like '5!%' escape '!'`, "50", false},
	} {
		v := &table.Vector{Len: 1}
		if n, isNumber := c.value.(int); isNumber {
			v.Ints = []int64{int64(n)}
		} else {
			v.Bytes.Add([]byte(c.value.(string)))
		}
		p, err := Parse(c.clause, schema)
		if err != nil {
			t.Errorf("%s: %v", c.clause, err)
		} else if got := p.Root.NewMatcher().Match([]*table.Vector{v}, 1)[0] == 1; got != c.want {
			t.Errorf("%s is %v of %v", c.clause, got, c.value)
		}
	}
}

func TestLikeAgreesWithARegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters []rune) (w string) {
		for range random.IntN(7) {
			w += string(letters[random.IntN(len(letters))])
		}
		return w
	}
	for range 3000 {
		written, text := word([]rune("aé東%%_")), word([]rune("aé東\n"))
		want := regexp.MustCompile("(?s)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(written) + "$").MatchString(text)
		if newPattern(written, "").matches([]byte(text)) != want {
			t.Fatalf("%q LIKE %q should be %v", text, written, want)
		}
	}
}
