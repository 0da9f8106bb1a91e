// Package arrow describes the Arrow schema that writers embed in other formats' metadata.
// It is shown for what it is, and never changes how values are read.
package arrow

import (
	"bytes"
	"fmt"
	"strings"

	"strata/internal/text"
)

// The numbers given to table methods are field slots of Arrow's Message.fbs and Schema.fbs.

// DescribeSchema lays out an IPC schema message, a field a line, and counts its top-level fields.
func DescribeSchema(message []byte) (lines []string, fields int, err error) {
	// A continuation marker, absent before Arrow 0.15, and a length come first.
	message = bytes.TrimPrefix(message, []byte{0xff, 0xff, 0xff, 0xff})
	buffer := &flatBuffer{data: message[min(4, len(message)):]}
	root := table{buffer, buffer.follow(0)}
	const schemaHeader = 1
	if root.int(1, 1, 0) != schemaHeader {
		return nil, 0, errMalformed
	}
	schema := root.table(2)
	columns := schema.tables(1)
	lines = describeFields(nil, columns, "")
	return describeMetadata(lines, schema.tables(2), ""), len(columns), buffer.err
}

func describeFields(lines []string, fields []table, indent string) []string {
	const deepest = 256
	for _, field := range fields {
		if len(indent) > 2*deepest {
			field.err = errMalformed
			break
		}
		kind := typeName(field.int(2, 1, 0), field.table(3))
		if dictionary := field.table(4); dictionary.present() {
			kind = fmt.Sprintf("dictionary<%s, %s>", typeName(typeInt, dictionary.table(1)), kind)
		}
		if field.int(1, 1, 0) == 0 {
			kind += " not null"
		}
		lines = append(lines, indent+field.string(0)+": "+kind)
		lines = describeMetadata(lines, field.tables(6), indent+"  ")
		lines = describeFields(lines, field.tables(5), indent+"  ")
	}
	return lines
}

func describeMetadata(lines []string, pairs []table, indent string) []string {
	for _, pair := range pairs {
		lines = append(lines, fmt.Sprintf("%s-- %s = %s", indent, pair.string(0), text.Brief(pair.string(1), 80)))
	}
	return lines
}

const typeInt = 2

var typeNames = strings.Fields(`none null int float binary string bool decimal date time timestamp interval list struct
	union fixed_size_binary fixed_size_list map duration large_binary large_string large_list run_end_encoded
	binary_view string_view list_view large_list_view`)

func typeName(id int, t table) string {
	// pick names the enum in slot 0.
	pick := func(options string, fallback int) string {
		names, n := strings.Fields(options), t.int(0, 2, fallback)
		if n < 0 || n >= len(names) {
			return "?"
		}
		return names[n]
	}
	const units = "s ms us ns"
	if id < 0 || id >= len(typeNames) {
		return fmt.Sprint("type ", id)
	}
	switch name := typeNames[id]; name {
	case "int":
		if t.int(1, 1, 0) == 0 {
			name = "uint"
		}
		return fmt.Sprint(name, t.int(0, 4, 0))
	case "float":
		return pick("halffloat float double", 0)
	case "decimal":
		return fmt.Sprintf("decimal%d(%d, %d)", t.int(2, 4, 128), t.int(0, 4, 0), t.int(1, 4, 0))
	case "date":
		return pick("date32[day] date64[ms]", 1)
	case "time":
		return fmt.Sprintf("time%d[%s]", t.int(1, 4, 32), pick(units, 1))
	case "timestamp":
		if zone := t.string(1); zone != "" {
			return fmt.Sprintf("timestamp[%s, tz=%s]", pick(units, 0), zone)
		}
		return "timestamp[" + pick(units, 0) + "]"
	case "interval":
		return pick("month day_time month_day_nano", 0) + "_interval"
	case "union":
		return pick("sparse dense", 0) + "_union"
	case "fixed_size_binary", "fixed_size_list":
		return fmt.Sprintf("%s[%d]", name, t.int(0, 4, 0))
	case "duration":
		return "duration[" + pick(units, 1) + "]"
	default:
		return name
	}
}
