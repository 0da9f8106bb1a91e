// Package hive speaks Hive's DDL, and reads rows as its SerDes write them.
package hive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
)

// CreateTable writes a statement that Hive accepts for a file's columns. Where Hive lacks a type
// or forbids a name, the nearest one is used and a comment gives the original.
func CreateTable(name string, schema *table.Field, partitions []*table.Field, format *table.Format) string {
	var columns []string
	fields := slices.Concat(schema.Children, partitions)
	names, renamed := uniqueNames(fields)
	for i, field := range fields {
		var remarks []string
		if !strings.EqualFold(names[i], field.Name) {
			remarks = append(remarks, "named "+field.Name)
		}
		column := fmt.Sprintf("  `%s` %s", names[i], typeOf(field, &remarks))
		if remarks != nil {
			column += " COMMENT " + literal(text.Brief("in the file: "+strings.Join(remarks, ", "), 200))
		}
		columns = append(columns, column)
	}
	statement := fmt.Sprintf("CREATE EXTERNAL TABLE `%s` (\n%s\n)\n", identifier(name, "data"), strings.Join(columns[:len(schema.Children)], ",\n"))
	if partitions != nil {
		statement += fmt.Sprintf("PARTITIONED BY (\n%s\n)\n", strings.Join(columns[len(schema.Children):], ",\n"))
	}
	statement += format.RowFormat + "STORED AS " + format.StoredAs
	if format.SkippedLines > 0 {
		statement += fmt.Sprintf("\nTBLPROPERTIES ('skip.header.line.count' = '%d')", format.SkippedLines)
	}
	if renamed && format.ByPosition != "" {
		statement += fmt.Sprintf("\nTBLPROPERTIES (%s = 'true')", literal(format.ByPosition))
	}
	return statement + ";\n"
}

// RowFormat is the clause for text with a delimiter and, unless that is -1, a quote.
func (s *SerDe) RowFormat(delimiter byte, quote int) string {
	spell := func(b byte) string {
		if strings.IndexByte(`,|:"^~`, b) >= 0 {
			return "'" + string(b) + "'"
		}
		return fmt.Sprintf(`'\%03o'`, b)
	}
	if delimiter == '\n' {
		delimiter = defaultSeparators[0] // one column, which nothing splits
	}
	if quote >= 0 {
		return fmt.Sprintf("ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'\nWITH SERDEPROPERTIES ('separatorChar' = %s, 'quoteChar' = %s)\n", spell(delimiter), spell(byte(quote)))
	}
	clause := "ROW FORMAT DELIMITED FIELDS TERMINATED BY " + spell(delimiter)
	if s.escape >= 0 {
		clause += " ESCAPED BY " + spell(byte(s.escape))
	}
	if given := s.separators[1:3]; string(given) != defaultSeparators[1:3] {
		clause += "\nCOLLECTION ITEMS TERMINATED BY " + spell(given[0]) + " MAP KEYS TERMINATED BY " + spell(given[1])
	}
	if s.rules.HasNull {
		clause += " NULL DEFINED AS " + literal(string(s.null))
	}
	return clause + "\n"
}

// identifier keeps what every Hive version allows in a name: ASCII letters, digits and underscores.
func identifier(name, fallback string) string {
	const longest = 120
	name = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if strings.Trim(name, "_") == "" {
		return fallback
	}
	return name[:min(len(name), longest)]
}

// uniqueNames allows for Hive ignoring letter case.
func uniqueNames(fields []*table.Field) (names []string, renamed bool) {
	taken := map[string]bool{}
	for i, field := range fields {
		name := identifier(field.Name, fmt.Sprint("_col", i))
		for taken[strings.ToLower(name)] {
			name += fmt.Sprint("_", i)
		}
		taken[strings.ToLower(name)] = true
		names, renamed = append(names, name), renamed || name != field.Name
	}
	return names, renamed
}

// literal quotes text. Hive's command line splits statements at any semicolon, so those are dropped.
func literal(s string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, ";", ",", "${", "$ {").Replace(text.Safe(s)) + "'"
}

func typeOf(f *table.Field, remarks *[]string) string {
	if !f.Nested() && f.Apart != nil {
		f, *remarks = f.Apart, append(*remarks, f.TypeName())
	} else if f.Alias == "variant" && !f.Nested() { // of many files, which may each shred it differently
		*remarks = append(*remarks, f.Alias)
		return "STRUCT<`metadata`:BINARY, `value`:BINARY>"
	}
	var children []string
	for _, child := range f.Children {
		children = append(children, typeOf(child, remarks))
	}
	switch f.Kind {
	case table.List:
		return "ARRAY<" + children[0] + ">"
	case table.Map:
		if f.Children[0].Nested() {
			*remarks = append(*remarks, "a map with nested keys")
			return fmt.Sprintf("ARRAY<STRUCT<`key`:%s, `value`:%s>>", children[0], children[1])
		}
		return "MAP<" + strings.Join(children, ", ") + ">"
	case table.Union:
		return "UNIONTYPE<" + strings.Join(children, ", ") + ">"
	case table.Struct:
		names, _ := uniqueNames(f.Children)
		for i, name := range names {
			if children[i] = "`" + name + "`:" + children[i]; name != f.Children[i].Name {
				*remarks = append(*remarks, name+" is "+f.Children[i].Name)
			}
		}
		if len(names) > 0 {
			return "STRUCT<" + strings.Join(children, ", ") + ">"
		}
	default:
	}
	name, exact := primitive(f)
	if !exact {
		*remarks = append(*remarks, f.TypeName())
	}
	return name
}

// primitive returns Hive's type for a field, and whether it means the same.
func primitive(f *table.Field) (name string, exact bool) {
	const mostDigits, longestChar, longestVarchar = 38, 255, 65535
	integers := map[int]string{8: "TINYINT", 16: "SMALLINT", 32: "INT", 64: "BIGINT"}
	switch f.Kind {
	case table.Bool:
		return "BOOLEAN", true
	case table.Int:
		return integers[f.Bits], true
	case table.Uint:
		return cmp.Or(integers[2*f.Bits], "DECIMAL(20,0)"), false
	case table.Float:
		return map[int]string{16: "BINARY", 32: "FLOAT", 64: "DOUBLE"}[f.Bits], f.Bits > 16
	case table.Decimal:
		if f.Precision == 0 {
			return "DECIMAL(38,18)", false
		}
		if f.Precision > 0 && f.Precision <= mostDigits && f.Scale <= f.Precision {
			return fmt.Sprintf("DECIMAL(%d,%d)", f.Precision, f.Scale), true
		}
	case table.String:
		if strings.HasPrefix(f.Alias, "char(") && f.Length > 0 && f.Length <= longestChar ||
			strings.HasPrefix(f.Alias, "varchar(") && f.Length > 0 && f.Length <= longestVarchar {
			return strings.ToUpper(f.Alias), true
		}
		return "STRING", f.Alias == ""
	case table.Binary:
		return "BINARY", f.Alias == ""
	case table.Date:
		return "DATE", true
	case table.Timestamp:
		return "TIMESTAMP", !f.Instant
	case table.Time:
		if f.Unit == table.Millis {
			return "INT", false
		}
		return "BIGINT", false
	case table.Null:
		return "INT", false
	default:
	}
	return "BINARY", false
}
