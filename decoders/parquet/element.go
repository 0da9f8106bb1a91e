package parquet

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"strata/decoders/thrift"
	"strata/internal/table"
	"strata/internal/text"
)

const (
	required = iota
	optional
	repeated
)

// maxDepth keeps levels within a byte. Real schemas stay under a tenth of it.
const maxDepth = 250

// element is a SchemaElement in its place in the tree.
type element struct {
	name       string
	isLeaf     bool
	physical   physicalType
	length     int
	repetition int
	fieldID    *int64
	childCount int
	// logical comes from the logical type if there is one, else from the converted type.
	logical annotation

	parent   *element
	children []*element
	// def and rep are the levels at which this element is present, and repeats.
	def, rep uint8
}

// annotation is a logical type.
type annotation struct {
	name             string
	precision, scale int
	bits             int
	unsigned         bool
	unit             table.Unit
	utc              bool
	crs              string
	edges            int64
}

// schemaPrefix is how much of a large footer is read for the schema alone.
const schemaPrefix = 1 << 20

func (f *file) schema() (*schema, error) {
	return f.lazySchema.Get(func() (*schema, error) {
		if f.trailerErr != nil {
			return nil, f.trailerErr
		}
		length := min(f.footerLength, schemaPrefix)
		if f.source.Remote() {
			length = f.footerLength // the rest would cost another round trip
		}
		for ; ; length = f.footerLength {
			data, offset, err := f.footerBytes(length)
			if err != nil {
				return nil, err
			}
			r := thrift.Reader{Data: data}
			root := readSchema(&r)
			if r.Err == nil {
				return newSchema(root), nil
			}
			if length == f.footerLength || !errors.Is(r.Err, thrift.ErrShort) {
				return nil, (&footer{offset: offset}).fault(r.ErrAt, r.Err)
			}
		}
	})
}

// readSchema reads a FileMetaData only as far as its schema.
func readSchema(r *thrift.Reader) *element {
	for f := (thrift.Field{}); r.Next(&f); r.Skip(f.Type) {
		if f.ID != 2 {
			continue
		}
		count, elementType := r.List(f.Type)
		left := count
		var readTree func(parent *element, depth int) *element
		readTree = func(parent *element, depth int) *element {
			if left--; left < 0 {
				r.Fail(fmt.Errorf("the schema's groups claim more than its %d elements", count))
			} else if depth > maxDepth {
				r.Fail(fmt.Errorf("the schema is nested past the limit of %d levels", maxDepth))
			}
			e := readElement(r, elementType, parent)
			for i := 0; i < e.childCount && r.Err == nil; i++ {
				e.children = append(e.children, readTree(e, depth+1))
			}
			return e
		}
		root := readTree(nil, 0)
		if left > 0 {
			r.Fail(fmt.Errorf("%d of the schema's %d elements belong to no group", left, count))
		}
		return root
	}
	r.Fail(errors.New("the footer has no schema"))
	return nil
}

func readElement(r *thrift.Reader, t thrift.Type, parent *element) *element {
	e := &element{parent: parent}
	var converted annotation
	var precision, scale int
	for f := r.Enter(t); r.Next(&f); {
		switch f.ID {
		case 1:
			e.physical, e.isLeaf = physicalType(r.Int(f.Type)), true
		case 2:
			e.length = int(r.Int(f.Type))
		case 3:
			e.repetition = int(r.Int(f.Type))
		case 4:
			e.name = string(r.Bytes(f.Type))
		case 5:
			e.childCount = int(r.Int(f.Type))
		case 6:
			converted = fromConverted(text.EnumName(convertedNames, r.Int(f.Type)))
		case 7:
			scale = int(r.Int(f.Type))
		case 8:
			precision = int(r.Int(f.Type))
		case 9:
			e.fieldID = new(r.Int(f.Type))
		case 10:
			e.logical = readLogicalType(r, f.Type)
		default:
			r.Skip(f.Type)
		}
	}
	// INTERVAL has no logical type, so parquet-java pairs it with UNKNOWN.
	if e.logical.name == "" || converted.name == "INTERVAL" || converted.name == "MAP_KEY_VALUE" && e.logical.name == "UNKNOWN" {
		e.logical, e.logical.precision, e.logical.scale = converted, precision, scale
	}
	if parent == nil {
		e.isLeaf, e.repetition = false, required
		return e
	}
	e.isLeaf = e.isLeaf && e.childCount <= 0
	e.def, e.rep = parent.def, parent.rep
	switch e.repetition {
	case required:
	case optional:
		e.def++
	case repeated:
		e.def, e.rep = e.def+1, e.rep+1
	default:
		r.Fail(fmt.Errorf("field %q has repetition %d", e.name, e.repetition))
	}
	if e.isLeaf && (e.physical < 0 || e.physical == typeFixed && (e.length < 0 || e.length > 1<<31)) {
		r.Fail(fmt.Errorf("field %q has type %s of length %d", e.name, e.physical, e.length))
	}
	return e
}

func fromConverted(name string) annotation {
	switch name {
	case "UTF8":
		return annotation{name: "STRING"}
	case "TIME_MILLIS":
		return annotation{name: "TIME", unit: table.Millis, utc: true}
	case "TIME_MICROS":
		return annotation{name: "TIME", unit: table.Micros, utc: true}
	case "TIMESTAMP_MILLIS":
		return annotation{name: "TIMESTAMP", unit: table.Millis, utc: true}
	case "TIMESTAMP_MICROS":
		return annotation{name: "TIMESTAMP", unit: table.Micros, utc: true}
	}
	if family, width, _ := strings.Cut(name, "_"); family == "INT" || family == "UINT" {
		bits, _ := strconv.Atoi(width)
		return annotation{name: "INTEGER", bits: bits, unsigned: family == "UINT"}
	}
	return annotation{name: name}
}

func readLogicalType(r *thrift.Reader, t thrift.Type) (a annotation) {
	for member := r.Enter(t); r.Next(&member); {
		if member.ID > 0 && member.ID < len(logicalTypeIDL.Fields) {
			a.name = logicalTypeIDL.Fields[member.ID].Name
		}
		for f := r.Enter(member.Type); r.Next(&f); {
			switch isTime := a.name == "TIME" || a.name == "TIMESTAMP"; {
			case a.name == "DECIMAL" && f.ID == 1:
				a.scale = int(r.Int(f.Type))
			case a.name == "DECIMAL" && f.ID == 2:
				a.precision = int(r.Int(f.Type))
			case a.name == "INTEGER" && f.ID == 1:
				a.bits = int(r.Int(f.Type))
			case a.name == "INTEGER" && f.ID == 2:
				a.unsigned = !r.Bool(f.Type)
			case strings.HasPrefix(a.name, "GEO") && f.ID == 1:
				a.crs = string(r.Bytes(f.Type))
			case a.name == "GEOGRAPHY" && f.ID == 2:
				a.edges = r.Int(f.Type)
			case isTime && f.ID == 1:
				a.utc = r.Bool(f.Type)
			case isTime && f.ID == 2:
				for unit := r.Enter(f.Type); r.Next(&unit); r.Skip(unit.Type) {
					a.unit = map[int]table.Unit{1: table.Millis, 2: table.Micros, 3: table.Nanos}[unit.ID]
				}
			default:
				r.Skip(f.Type)
			}
		}
	}
	return a
}
