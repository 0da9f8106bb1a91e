package avro

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"strata/internal/table"
)

// Named types may be used many times over, so a small schema can unfold into a huge one.
const maxFields, maxSchemaDepth = 200_000, 250

// shaper turns schemas into fields.
type shaper struct {
	// within is the records that are being unfolded. Meeting one again ends the unfolding.
	within []*schema
	count  int
	err    error
}

// valueBranches are those of a union that are not null.
func (s *schema) valueBranches() []*schema {
	return slices.DeleteFunc(slices.Clone(s.branches), func(branch *schema) bool { return branch.kind == kindNull })
}

func (sh *shaper) field(s *schema, name string, depth int) *table.Field {
	f := &table.Field{Name: name, Stored: kindNames[s.kind]}
	if sh.count++; sh.count > maxFields || depth > maxSchemaDepth {
		sh.err = fmt.Errorf("the schema unfolds past the limit of %d fields or %d levels", maxFields, maxSchemaDepth)
		return f
	}
	switch s.kind {
	case kindRecord:
		if slices.Contains(sh.within, s) {
			f.Kind, f.Alias = table.JSON, shortName(s.name)+" (recursive)"
			break
		}
		f.Kind, sh.within = table.Struct, append(sh.within, s)
		for _, member := range s.fields {
			child := sh.field(member.schema, member.name, depth+1)
			child.Aliases, child.Identity, f.Children = member.aliases, string(member.identity), append(f.Children, child)
		}
		sh.within = sh.within[:len(sh.within)-1]
	case kindArray:
		f.Kind, f.Children = table.List, []*table.Field{sh.field(s.items, "element", depth+1)}
	case kindMap:
		f.Kind, f.Children = table.Map, []*table.Field{{Name: "key", Kind: table.String, Stored: "string"}, sh.field(s.items, "value", depth+1)}
	case kindUnion:
		branches := s.valueBranches()
		if len(branches) == 1 {
			f = sh.field(branches[0], name, depth+1)
		} else if len(branches) > 1 {
			f.Kind, f.Untagged = table.Union, true
			for _, branch := range branches {
				f.Children = append(f.Children, sh.field(branch, shortName(cmp.Or(branch.name, kindNames[branch.kind])), depth+1))
			}
		}
		f.Nullable = len(branches) < len(s.branches)
	default:
		s.shapeLeaf(f)
	}
	return f
}

// shapeLeaf applies a logical type only if it is known and suits the type beneath.
func (s *schema) shapeLeaf(f *table.Field) {
	f.Kind = [...]table.Kind{table.Null, table.Bool, table.Int, table.Int, table.Float, table.Float, table.Binary, table.String, table.Binary, table.String}[s.kind]
	f.Bits, f.Length, f.Nullable = map[kind]int{kindInt: 32, kindLong: 64, kindFloat: 32, kindDouble: 64}[s.kind], s.size, s.kind == kindNull
	family, unitName, _ := strings.CutLast(s.logical, "-")
	unit := map[string]table.Unit{"millis": table.Millis, "micros": table.Micros, "nanos": table.Nanos}[unitName]
	switch isFixed := s.kind == kindFixed; {
	case s.kind == kindEnum:
		f.Alias = "enum"
	case s.logical == "date" && s.kind == kindInt:
		f.Kind = table.Date
	case s.logical == "time-millis" && s.kind == kindInt, s.logical == "time-micros" && s.kind == kindLong:
		f.Kind, f.Unit = table.Time, unit
	case (family == "timestamp" || family == "local-timestamp") && s.kind == kindLong && unit != 0:
		f.Kind, f.Unit, f.Instant = table.Timestamp, unit, family == "timestamp"
	case s.logical == "decimal" && (s.kind == kindBytes || isFixed) && s.decimalIsValid():
		f.Kind, f.Precision, f.Scale = table.Decimal, s.precision, s.scale
	case s.logical == "big-decimal" && s.kind == kindBytes:
		f.Kind, f.OwnScale = table.Decimal, true
	case s.logical == "uuid" && s.kind == kindString:
		f.Alias = "uuid"
	case s.logical == "uuid" && isFixed && s.size == 16:
		f.Kind = table.UUID
	case s.logical == "duration" && isFixed && s.size == 12:
		f.Kind = table.Interval
	}
}

const maxScale = 1000

func (s *schema) decimalIsValid() bool {
	fits := s.kind != kindFixed || float64(s.precision) <= float64(8*s.size-1)*math.Log10(2)
	return s.precision >= 1 && s.scale >= 0 && s.scale <= min(s.precision, maxScale) && fits
}
