package parquet

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"strata/decoders/thrift"
	"strata/decoders/wkb"
	"strata/internal/table"
)

func (l *leaf) holdsShapes() bool { return l.field.Notation != nil && !l.inVariant }

// readBox reads a GeospatialStatistics, or returns nil if there is none.
func readBox(data []byte) *table.Box {
	if data == nil {
		return nil
	}
	box, r := table.NewBox(), thrift.Reader{Data: data}
	for f := (thrift.Field{}); r.Next(&f); {
		switch f.ID {
		case 1:
			for bound := r.Enter(f.Type); r.Next(&bound); {
				if at := bound.ID - 1; at >= 0 && at < 8 && bound.Type == thrift.Double {
					box.Corners[at%2][at/2] = r.Float()
				} else {
					r.Skip(bound.Type)
				}
			}
		case 2:
			for count, element := r.List(f.Type); count > 0 && r.Err == nil; count-- {
				box.Types = append(box.Types, wkb.TypeName(r.Int(element)))
			}
		default:
			r.Skip(f.Type)
		}
	}
	return box
}

// outside names the axis on which a point leaves a box, if it does.
func (l *leaf) outside(box *table.Box, p wkb.Point) (axis int, leaves bool) {
	onGlobe := l.logical.name == "GEOGRAPHY"
	for axis, x := range p {
		least, greatest := box.Corners[0][axis], box.Corners[1][axis]
		if onGlobe && axis < 2 {
			const rounding = 1e-9 // degrees: such a box comes from trigonometry
			least, greatest = least-rounding, greatest+rounding
		}
		leaves := func(x float64) bool { return x < least || x > greatest }
		if axis == 0 && box.Wraps() {
			leaves = func(x float64) bool { return x < least && x > greatest }
		}
		// A pole has every longitude, and the antimeridian two.
		if leaves(x) && (axis > 0 || !onGlobe || math.Abs(p[1]) != 90 && (math.Abs(x) != 180 || leaves(-x))) {
			return axis, true
		}
	}
	return 0, false
}

// proveShapes parses some values, and holds the chunk's box to them.
func (k *chunkCheck) proveShapes(v *table.Vector, count int) {
	var refuted error
	see := func(p wkb.Point) {
		if axis, leaves := k.leaf.outside(k.box, p); leaves && refuted == nil {
			claimed := fmt.Sprint(k.box.Corners[0][axis], " to ", k.box.Corners[1][axis])
			refuted = table.FalseBounds.Mismatch("the bounding box has "+"xyzm"[axis:axis+1]+" from %s, but a point has %v", claimed, p[axis])
		}
	}
	for i := 0; i < count && !k.shapesRefuted; i++ {
		value := v.Value(i)
		code, err := wkb.Walk(value.Bytes.At(value.At), see)
		if name := wkb.TypeName(code); len(k.box.Types) > 0 && !slices.Contains(k.box.Types, name) {
			refuted = table.FalseBounds.Mismatch("the types of shape are said to be %v, but there is a %s", k.box.Types, name)
		}
		if k.shapesRefuted = err != nil || refuted != nil; err != nil {
			k.refuted(table.BadValues.At(k.page.header.offset, err), k.rows(), "")
		} else if refuted != nil {
			k.refuted(table.FalseBounds.At(k.metadataOffset(), refuted), k.rows(), "")
		}
	}
}

// crsName shortens a whole PROJJSON document to its authority and code, or else to a hash that tells it from others.
func crsName(crs string) string {
	var document struct {
		ID struct {
			Authority string
			Code      any
		}
	}
	switch {
	case len(crs) <= 40:
		return crs
	case json.Unmarshal([]byte(crs), &document) == nil && document.ID.Authority != "":
		return fmt.Sprint(document.ID.Authority, ":", document.ID.Code)
	}
	return fmt.Sprintf("custom %08x", crc32.ChecksumIEEE([]byte(crs)))
}
