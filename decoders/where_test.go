package decoders_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"strata/decoders"
	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
)

// The oracle works on printed rows, in SQL's three-valued logic, and shares no code with the predicate.
type truth int

const no, maybe, yes truth = 0, 1, 2

type condition struct {
	sql  string
	test func(row int) truth
}

// oracleColumn has each row's value as it is printed, or nil.
type oracleColumn struct {
	name   string
	field  *table.Field
	values []*string
}

func (c *oracleColumn) compare(a, b string) int {
	switch c.field.Kind {
	case table.Float:
		x, y := must(strconv.ParseFloat(a, 64)), must(strconv.ParseFloat(b, 64))
		if math.IsNaN(x) || math.IsNaN(y) {
			return strings.Count(a, "NaN") - strings.Count(b, "NaN")
		}
		return cmp.Compare(x, y)
	case table.Int, table.Uint, table.Decimal:
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		return x.Cmp(y)
	case table.Timestamp:
		return must(time.Parse(wallClock, strings.TrimSuffix(a, "Z"))).Compare(must(time.Parse(wallClock, strings.TrimSuffix(b, "Z"))))
	default:
		return strings.Compare(a, b)
	}
}

const wallClock = "2006-01-02T15:04:05"

func oracleColumns(field *table.Field, name string, rows []any) (columns []*oracleColumn) {
	for _, child := range field.Children {
		values := make([]any, len(rows))
		for i, row := range rows {
			object, _ := row.(map[string]any)
			values[i] = object[child.Name]
		}
		c := &oracleColumn{name: name + `"` + strings.ReplaceAll(child.Name, `"`, `""`) + `"`, field: child}
		usable := slices.Contains([]table.Kind{table.Int, table.Uint, table.Float, table.Decimal, table.String, table.Date, table.Timestamp, table.Bool, table.JSON, table.UUID}, child.Kind)
		for _, value := range values {
			spelled := fmt.Sprint(value)
			if c.values = append(c.values, &spelled); value == nil {
				c.values[len(c.values)-1] = nil
			}
			_, isText := value.(string)
			farYear := (child.Kind == table.Date || child.Kind == table.Timestamp) && strings.IndexAny(spelled, "+-") == 0
			usable = usable && !farYear && !strings.ContainsRune(spelled, '\uFFFD') && (child.Kind != table.JSON || isText || value == nil)
		}
		switch namesakes := slices.DeleteFunc(slices.Clone(field.Children), func(f *table.Field) bool { return f.Name != child.Name }); {
		case len(namesakes) > 1 || strings.Contains(child.Name, ".") || strings.HasPrefix(child.Alias, "char"):
		case child.Kind == table.Struct:
			columns = append(columns, oracleColumns(child, c.name+".", values)...)
		case usable && slices.ContainsFunc(c.values, func(v *string) bool { return v != nil }):
			columns = append(columns, c)
		}
	}
	return columns
}

// pick returns one of the column's values, or one beside it.
func (c *oracleColumn) pick(random *rand.Rand) (value, sql string) {
	for {
		if v := c.values[random.IntN(len(c.values))]; v != nil {
			value = *v
			break
		}
	}
	switch kind, nudge := c.field.Kind, random.IntN(4) == 0; {
	case nudge && kind == table.String:
		value += "é"
	case nudge && kind == table.Int:
		value += []string{".5", "0"}[random.IntN(2)]
	case nudge && kind == table.Float:
		value = []string{"NaN", "0", "-Infinity", "1"}[random.IntN(4)]
	}
	if c.field.Numeric() && !strings.ContainsAny(value, "NI") {
		return value, value
	}
	return value, "'" + strings.ReplaceAll(value, "'", "''") + "'"
}

func (c *oracleColumn) holds(sql string, test func(value string) bool) condition {
	return condition{c.name + " " + sql, func(row int) truth {
		if c.values[row] == nil {
			return maybe
		}
		return map[bool]truth{true: yes}[test(*c.values[row])]
	}}
}

func randomCondition(random *rand.Rand, columns []*oracleColumn, depth int) condition {
	c := columns[random.IntN(len(columns))]
	a, sqlA := c.pick(random)
	b, sqlB := c.pick(random)
	switch choice := random.IntN(7 + 4*depth); {
	case choice >= 7:
		x, y := randomCondition(random, columns, depth-1), randomCondition(random, columns, depth-1)
		return []condition{
			{"(" + x.sql + " AND " + y.sql + ")", func(row int) truth { return min(x.test(row), y.test(row)) }},
			{"(" + x.sql + " or " + y.sql + ")", func(row int) truth { return max(x.test(row), y.test(row)) }},
			{"NOT " + x.sql, func(row int) truth { return yes - x.test(row) }},
		}[random.IntN(3)]
	case choice == 0:
		return condition{c.name + " IS NULL", func(row int) truth { return map[bool]truth{true: yes}[c.values[row] == nil] }}
	case choice == 1:
		return c.holds("BETWEEN "+sqlA+" AND "+sqlB, func(v string) bool { return c.compare(v, a) >= 0 && c.compare(v, b) <= 0 })
	case choice == 2:
		in := c.holds("IN ("+sqlA+", "+sqlB+")", func(v string) bool { return c.compare(v, a) == 0 || c.compare(v, b) == 0 })
		if random.IntN(4) > 0 {
			return in
		}
		return condition{strings.TrimSuffix(in.sql, ")") + ", NULL)", func(row int) truth { return max(in.test(row), maybe) }}
	case choice == 3 && c.field.Kind == table.String && !strings.ContainsAny(a, "%_'"):
		prefix := string([]rune(a)[:random.IntN(len([]rune(a))+1)])
		return c.holds("LIKE '"+prefix+"%'", func(v string) bool { return strings.HasPrefix(v, prefix) })
	}
	operator := []string{"=", "=", "=", "!=", "<", "<=", ">", ">="}[random.IntN(8)]
	return c.holds(operator+" "+sqlA, func(v string) bool {
		sign := string("<=>"[1+c.compare(v, a)])
		return strings.Contains(operator, sign) != (operator == "!=")
	})
}

func holdToOracle(t *testing.T, file table.File, trials int) {
	schema, all := must(analysis.FullSchema(t.Context(), file)), must(export(t, file, 0, -1, 1))
	rows := make([]any, len(all))
	for i, line := range all {
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.UseNumber()
		must(0, decoder.Decode(&rows[i]))
	}
	columns, random := oracleColumns(schema, "", rows), rand.New(rand.NewPCG(9, uint64(len(all))))
	for trial := 0; trial < trials && columns != nil; trial++ {
		c := randomCondition(random, columns, trial%3)
		p, err := analysis.ParseWhere(t.Context(), file, c.sql)
		if err != nil {
			t.Fatalf("%s: %v", c.sql, err)
		}
		var want []string
		for row, line := range all {
			if c.test(row) == yes {
				want = append(want, line)
			}
		}
		filtered := analysis.Where(t.Context(), file, p)
		if got, err := export(t, filtered, 0, -1, 3); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s: %d rows, want %d: %v", c.sql, len(got), len(want), err)
		}
		if trial%2 == 0 && must(filtered.Count(t.Context())) != int64(len(want)) {
			t.Fatalf("%s: the count is not %d", c.sql, len(want))
		}
		first := random.IntN(len(want) + 1)
		if got := must(export(t, filtered, int64(first), 3, 2)); !slices.Equal(got, want[first:min(first+3, len(want))]) {
			t.Fatalf("%s: from match %d, got %v", c.sql, first, got)
		}
		for _, v := range must(analysis.MakePlan(t.Context(), file, p, schema.Children)).Verdicts {
			for row := v.Rows.First; row < v.Rows.End() && !v.Read; row++ {
				if c.test(int(row)) == yes {
					t.Fatalf("%s: row %d matches, but is skipped: %s", c.sql, row, v.Reason)
				}
			}
		}
	}
}

func TestWhereEqualsAFilterOverAFullScan(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) { holdToOracle(t, must(s.open(s.bytes())), 12) })
	for name, trials := range map[string]int{
		"orders.parquet": 150, "shuffled.parquet": 40, "orders.orc": 150, "orders.zlib.orc": 40, "orders.avro": 20, "orders.seq": 20, "orders.rc": 20, "orders.csv": 20,
		"orders.jsonl": 20, "orders.xml": 10, "orders.hive.txt": 20, "parquet/skipping.parquet": 250, "orc/skipping.orc": 250,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			holdToOracle(t, newPatient(name).sound, trials)
		})
	}
}

func TestAPointQueryReadsOnePageOrStride(t *testing.T) {
	for name, rows := range map[string]int64{"orders.parquet": 1250, "orders.orc": 1000} {
		src := source.FromBytes(name, must(os.ReadFile("../testdata/"+name)))
		file := must(decoders.Open(src, decoders.Options{}))
		p := must(analysis.ParseWhere(t.Context(), file, "order_id = 112345"))
		fields := must(must(file.Schema()).Select([]string{"order_id"}))
		if plan := must(analysis.MakePlan(t.Context(), file, p, fields)); plan.RowsRead != rows || plan.BytesRead > plan.ColumnBytes {
			t.Errorf("%s: %d rows and %d bytes", name, plan.RowsRead, plan.BytesRead)
		}
		var out bytes.Buffer
		must(0, analysis.Export{Workers: 2}.Write(t.Context(), &out, analysis.Where(t.Context(), file, p), table.Request{Fields: fields, Count: -1}))
		if read, _ := src.Usage(); out.String() != "{\"order_id\":112345}\n" || read > src.Size()*6/10 {
			t.Errorf("%s: %q, from %d bytes", name, &out, read)
		}
	}
}

// Damage in every page but one shows which of them a query decodes.
func TestSkippedPagesAreNotDecoded(t *testing.T) {
	p := newPatient("orders.parquet")
	for group := range 3 {
		for page := range 4 {
			for _, column := range []string{"order_id", "price"} {
				if group != 1 || page != 2 {
					p.data[p.last(fmt.Sprintf("/row_group_%d/%s/page_%d", group, column, page))] ^= 1
				}
			}
		}
	}
	_, file, _ := p.open()
	got := must(export(t, analysis.Where(t.Context(), file, must(analysis.ParseWhere(t.Context(), file, "order_id = 100500"))), 0, -1, 2))
	if !slices.Equal(got, must(export(t, p.sound, 500, 1, 1))) {
		t.Errorf("got %v", got)
	}
}

func TestSizesAddUp(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		sizes, total := must(analysis.Measure(t.Context(), must(s.open(s.bytes())), true)), int64(0)
		for _, part := range sizes.Parts {
			if total += part.Bytes; part.Kind == analysis.ColumnPart && part.Pieces[0]+part.Pieces[1]+part.Pieces[2]+part.Pieces[3] != part.Bytes || part.Bytes < 0 {
				t.Errorf("%s has %d bytes in pieces of %v", part.Name, part.Bytes, part.Pieces)
			}
		}
		if total != int64(len(s.bytes())) {
			t.Errorf("the parts have %d bytes of %d", total, len(s.bytes()))
		}
	})
}

func TestMatchesAreFoundInEveryPartOfALongFile(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	matches := func(file table.File, clause string) ([]string, error) {
		return export(t, analysis.Where(t.Context(), file, must(analysis.ParseWhere(t.Context(), file, clause))), 0, -1, 3)
	}
	p := newPatient("parquet/long.parquet")
	for clause, holds := range map[string]func(row, cycle int) bool{
		"cycle = 0":                    func(_, cycle int) bool { return cycle == 0 },
		"cycle IN (30000, 30001)":      func(_, cycle int) bool { return cycle/2 == 15000 },
		"cycle = 5 OR row > 150000":    func(row, cycle int) bool { return cycle == 5 || row > 150000 },
		"cycle != 7 AND row >= 131000": func(row, cycle int) bool { return cycle != 7 && row >= 131000 },
		"cycle = 9 AND row = 10":       func(_, _ int) bool { return false },
	} {
		var want []string
		for row := range 300_000 {
			if holds(row, row%70_000) {
				want = append(want, fmt.Sprintf("{\"row\":%d,\"cycle\":%d}\n", row, row%70_000))
			}
		}
		if got, err := matches(p.sound, clause); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %d rows, want %d: %v", clause, len(got), len(want), err)
		}
		skip, filtered := min(len(want), 3), analysis.Where(t.Context(), p.sound, must(analysis.ParseWhere(t.Context(), p.sound, clause)))
		if got, err := export(t, filtered, int64(skip), -1, 3); err != nil || !slices.Equal(got, want[skip:]) {
			t.Errorf("%s, past %d: %d rows: %v", clause, skip, len(got), err)
		}
	}
	p.data[p.last("/row_group_1/cycle/page_1")] ^= 1
	_, damaged, _ := p.open()
	if got, err := matches(damaged, "cycle = 3"); len(got) != 3 || err == nil || !strings.Contains(err.Error(), "CRC") {
		t.Errorf("before the damage: %q, %v", got, err)
	}
}

// A page that claims too few values shifts the rows after it, except for a reader that jumps past it by the index.
func TestAFilterInPartsMeetsTheDamageThatOneReaderWould(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	matches := func(file table.File) ([]string, error) {
		return export(t, analysis.Where(t.Context(), file, must(analysis.ParseWhere(t.Context(), file, "mark = 1"))), 0, -1, 3)
	}
	p := newPatient("parquet/long-indexed.parquet")
	if got := must(matches(p.sound)); !slices.Equal(got, []string{"{\"row\":50000,\"mark\":1}\n", "{\"row\":250000,\"mark\":1}\n"}) {
		t.Errorf("got %q", got)
	}
	p.data[p.start("/row_group_0/mark/page_0/header/data_page_header/num_values")+1] ^= 0x40
	_, damaged, _ := p.open()
	if got, err := matches(damaged); err == nil {
		t.Errorf("no error, and %q", got)
	}
}

func TestKeptRowsOutliveTheirBatch(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		file := must(s.open(s.bytes()))
		schema, err := file.Schema()
		if err != nil {
			return
		}
		var want []string
		var picked table.Vector
		var excerpts []*table.Vector
		_ = table.EachBatch(file, table.Request{Fields: schema.Children, Count: 20_000}, func(batch *table.Batch) error {
			if batch.Len > 0 {
				keep := slices.Repeat([]byte{1}, batch.Len)
				clear(keep[:batch.Len/2])
				picked.Pick(schema, &batch.Vector, keep)
				excerpt, _ := picked.Keep(schema)
				want, excerpts = append(want, table.Spell(schema, &batch.Vector, batch.Len/2, table.Style{})), append(excerpts, excerpt)
			}
			return nil
		})
		for i, excerpt := range excerpts {
			if got := table.Spell(schema, excerpt, 0, table.Style{}); got != want[i] {
				t.Errorf("got %s, want %s", got, want[i])
			}
		}
	})
}
