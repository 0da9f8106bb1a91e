package predicate

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"strata/decoders/encodings"
	"strata/internal/memory"
	"strata/internal/table"
	"strata/internal/text"
)

// RulesOut says why an extent's statistics show that it has no match. If they cannot be used,
// it gives the obstacle instead.
func (t *Test) RulesOut(e *table.Extent) (reason, obstacle string) {
	countsNulls := e.Nulls >= 0 && e.NullsDoubt == ""
	switch wantsNulls := t.form == nullness && !t.negated; {
	case t.form == never:
		return "a comparison with NULL is never true", ""
	case e.Locked:
		return "", "its statistics are encrypted, and its key was not given"
	case wantsNulls && countsNulls && e.Nulls == 0 && t.Field.Kind != table.Null:
		return "no nulls", ""
	case !wantsNulls && (countsNulls && e.Nulls == e.Rows.Count || t.Field.Kind == table.Null):
		return "only nulls", ""
	case t.form == nullness && e.NullsDoubt != "":
		return "", "its null counts cannot be relied on: " + e.NullsDoubt
	case t.form == nullness && !countsNulls:
		return "", "the writer did not count its nulls"
	case t.form == nullness:
		return "", ""
	case t.cast != "":
		return "", "its values are compared " + t.cast + ", which is not the order of its statistics"
	case e.Bounds == nil:
		return "", "the writer stored no least and greatest value"
	case e.Doubt != "":
		return "", "its bounds cannot be relied on: " + e.Doubt
	}
	least, greatest := table.Value{Vector: e.Bounds}, table.Value{Vector: e.Bounds, At: 1}
	switch {
	case t.Field.Compare(least, greatest) > 0:
		return "", "its bounds cannot be relied on: the least is above the greatest"
	case t.Field.Kind == table.Float && !e.NoNaN && t.matches(table.Value{Vector: &table.Vector{Floats: []float64{math.NaN()}}}):
		return "", "NaN would match, as it is greater than any number, and the bounds leave NaN out; add an upper limit"
	case t.form == likeness:
		return t.prefixRulesOut(least, greatest)
	}
	return t.rangeRulesOut(least, greatest), ""
}

// Spell spells a value of the column for a sentence.
func (t *Test) Spell(v table.Value) string {
	if t.Field.Kind == table.Int {
		return text.Number(v.Ints[v.At])
	}
	return text.Brief(t.Field.Spell(v, table.Style{Bare: t.Field.Kind != table.String}), 40)
}

func (t *Test) rangeRulesOut(least, greatest table.Value) string {
	first, last := t.constants[0], t.constants[len(t.constants)-1]
	holds := func(c *constant) bool { return c.compare(least) <= 0 && c.compare(greatest) >= 0 }
	at := slices.IndexFunc(t.constants, holds)
	switch below, above := first.compare(greatest), last.compare(least); {
	case at >= 0 && t.accepts[1]:
	case at >= 0 && t.Field.Compare(least, greatest) == 0:
		return "every value is " + t.constants[at].spelled
	case t.form == membership && !t.accepts[1]:
	case below <= 0 && !t.accepts[0]:
		return fmt.Sprintf("max %s %s %s", t.Spell(greatest), [...]string{"<", "≤"}[1+below], first.spelled)
	case above >= 0 && !t.accepts[2]:
		return fmt.Sprintf("min %s %s %s", t.Spell(least), [...]string{"≥", ">"}[above], last.spelled)
	case t.form == membership:
		return fmt.Sprintf("none of the values lies from %s to %s", t.Spell(least), t.Spell(greatest))
	}
	return ""
}

func (t *Test) prefixRulesOut(least, greatest table.Value) (reason, obstacle string) {
	prefix, enough := t.pattern.prefix()
	low, high, spelled := least.Bytes.At(least.At), greatest.Bytes.At(greatest.At), "'"+text.Brief(string(prefix), 40)+"'"
	switch {
	case len(prefix) == 0:
		return "", "the pattern starts with a wildcard, and bounds only tell how values start"
	case t.negated && enough && bytes.HasPrefix(low, prefix) && bytes.HasPrefix(high, prefix):
		return "every value starts with " + spelled, ""
	case t.negated:
	case bytes.Compare(high, prefix) < 0:
		return fmt.Sprintf("max %s < %s", t.Spell(greatest), spelled), ""
	case bytes.Compare(low, prefix) > 0 && !bytes.HasPrefix(low, prefix):
		return fmt.Sprintf("min %s > %s", t.Spell(least), spelled), ""
	}
	return "", ""
}

// Seeks reports whether the test is for certain values, which is all that a bloom filter can answer.
func (t *Test) Seeks() bool {
	return t.form <= membership && t.cast == "" && t.accepts == [4]bool{1: true} && t.Field.Kind != table.Null
}

// BloomRulesOut says that a filter denies all the values that the test Seeks, if it does.
func (t *Test) BloomRulesOut(filter table.Bloom) string {
	if slices.ContainsFunc(t.constants, func(c *constant) bool { return c.probe.Vector == nil || filter(c.probe) }) {
		return ""
	}
	if t.form == membership {
		return "the bloom filter has none of the values"
	}
	return "the bloom filter lacks " + t.constants[0].spelled
}

// TestsValues reports whether the test is of values, rather than of whether there are any.
func (t *Test) TestsValues() bool { return t.form <= likeness && t.Field.Kind != table.Null }

// DictionaryRulesOut says that no entry matches a test that TestsValues, if none does.
func (t *Test) DictionaryRulesOut(d *table.Dictionary) string {
	_, verdicts := encodings.Extend([]byte(nil), d.Values.Len)
	defer memory.Free(verdicts)
	if t.matchValues(verdicts, &d.Values); bytes.IndexByte(verdicts, 1) >= 0 {
		return ""
	}
	return "no match in " + text.Count(d.Values.Len, "entry")
}
