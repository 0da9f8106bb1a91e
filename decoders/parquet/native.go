package parquet

import (
	"cmp"
	"fmt"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
)

// NativeSchema prints the message type, in the notation of the specification and parquet-java.
func (f *file) NativeSchema() (string, error) {
	s, err := f.schema()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "message %s {\n", text.Safe(s.root.name))
	writeElements(&out, s.root.children, "  ")
	return out.String() + "}\n", nil
}

func writeElements(out *strings.Builder, elements []*element, indent string) {
	for _, e := range elements {
		fmt.Fprintf(out, "%s%s %s%s", indent, e.typeWords(), text.Safe(e.name), e.logical.words())
		if e.fieldID != nil {
			fmt.Fprintf(out, " = %d", *e.fieldID)
		}
		if e.isLeaf {
			out.WriteString(";\n")
			continue
		}
		out.WriteString(" {\n")
		writeElements(out, e.children, indent+"  ")
		out.WriteString(indent + "}\n")
	}
}

// declaration is the element's line in the schema, without its name.
func (e *element) declaration() string { return e.typeWords() + e.logical.words() }

func (e *element) typeWords() string {
	kind := strings.ToLower(e.physical.String())
	switch {
	case !e.isLeaf:
		kind = "group"
	case e.physical == typeByteArray:
		kind = "binary"
	case e.physical == typeFixed:
		kind += fmt.Sprintf("(%d)", e.length)
	}
	return strings.ToLower(text.EnumName(repetitions, int64(e.repetition))) + " " + kind
}

const defaultCRS = "OGC:CRS84"

func (a annotation) words() string {
	switch a.name {
	case "":
		return ""
	case "DECIMAL":
		return fmt.Sprintf(" (DECIMAL(%d,%d))", a.precision, a.scale)
	case "GEOMETRY":
		return fmt.Sprintf(" (GEOMETRY(%s))", text.Safe(cmp.Or(a.crs, defaultCRS)))
	case "GEOGRAPHY":
		return fmt.Sprintf(" (GEOGRAPHY(%s,%s))", text.Safe(cmp.Or(a.crs, defaultCRS)), text.EnumName(edgeNames, a.edges))
	case "INTEGER":
		return fmt.Sprintf(" (INTEGER(%d,%t))", a.bits, !a.unsigned)
	case "TIME", "TIMESTAMP":
		unit := map[table.Unit]string{table.Millis: "MILLIS", table.Micros: "MICROS", table.Nanos: "NANOS"}[a.unit]
		return fmt.Sprintf(" (%s(%s,%t))", a.name, unit, a.utc)
	}
	return " (" + a.name + ")"
}
