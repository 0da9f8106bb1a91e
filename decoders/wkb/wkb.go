// Package wkb reads shapes in ISO Well-Known Binary.
//
//	shape = byte order (1) │ type (4) │ point                 a Point
//	                                  │ count (4), points     a LineString
//	                                  │ count (4), rings      a Polygon; a ring is a count and points
//	                                  │ count (4), shapes     the Multi types and GeometryCollection
//
// A point is two doubles. A type above 1000 adds z, above 2000 m, and above 3000 both.
package wkb

import (
	_ "embed" // for the glossary
	"encoding/binary"
	"fmt"
	"math"

	geomwkb "github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"

	"strata/internal/table"
	"strata/layout"
)

// Glossary defines the kinds of node.
//
//go:embed glossary.txt
var Glossary string

const (
	typePoint = 1 + iota
	typeLine
	typePolygon
	typeCollection = 7

	headerSize, countSize, maxDepth = 5, 4, 100
)

var typeNames = [...]string{"", "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"}

// axes has the positions in "xyzm" of a point's numbers, by the thousands of its type.
var axes = [...][]int{{0, 1}, {0, 1, 2}, {0, 1, 3}, {0, 1, 2, 3}}

// TypeName names a type's code.
func TypeName(code int64) string {
	if code < 0 || code >= 4000 || code%1000 < typePoint || code%1000 > typeCollection {
		return fmt.Sprint("type ", code)
	}
	return typeNames[code%1000] + [...]string{"", " Z", " M", " ZM"}[code/1000]
}

var errShort = table.BadValues.Errorf("a shape ends before its counts say that it does")

// header is the start of a shape.
type header struct {
	order binary.ByteOrder
	code  int64
}

func readHeader(data []byte) (h header, err error) {
	switch {
	case len(data) < headerSize:
		return h, errShort
	case data[0] > 1:
		return h, table.BadValues.Errorf("a shape starts with %d, which is no byte order", data[0])
	}
	h.order = [2]binary.ByteOrder{binary.BigEndian, binary.LittleEndian}[data[0]]
	if h.code = int64(h.order.Uint32(data[1:])); h.code >= 4000 || h.kind() < typePoint || h.kind() > typeCollection {
		return h, layout.Unsupported("a shape has type %d, which is none of the seven that Parquet allows", h.code)
	}
	return h, nil
}

func (h header) kind() int64    { return h.code % 1000 }
func (h header) pointSize() int { return 8 * len(axes[h.code/1000]) }

func (h header) number(data []byte) float64 { return math.Float64frombits(h.order.Uint64(data)) }

// Point is x, y, z and m. What it lacks is NaN.
type Point [4]float64

// scanPoints goes through a count and its points, and returns their length.
func (h header) scanPoints(data []byte, see func(Point)) (int, error) {
	if len(data) < countSize || int(h.order.Uint32(data)) > (len(data)-countSize)/h.pointSize() {
		return 0, errShort
	}
	end := countSize + int(h.order.Uint32(data))*h.pointSize()
	for at := countSize; at < end && see != nil; at += h.pointSize() {
		see(h.point(data[at:]))
	}
	return end, nil
}

func (h header) point(data []byte) Point {
	p := Point{2: math.NaN(), 3: math.NaN()}
	for i, axis := range axes[h.code/1000] {
		p[axis] = h.number(data[8*i:])
	}
	return p
}

// scanPart goes through a ring of a polygon, or a shape of a collection.
func (h header) scanPart(data []byte, depth int, see func(Point)) (int, error) {
	if h.kind() == typePolygon {
		return h.scanPoints(data, see)
	}
	return scan(data, depth+1, see)
}

// scan goes through the shape that starts data, and returns its length. see may be nil.
func scan(data []byte, depth int, see func(Point)) (int, error) {
	h, err := readHeader(data)
	switch {
	case err != nil:
		return 0, err
	case depth > maxDepth:
		return 0, table.BadValues.Errorf("shapes are nested past the limit of %d levels", maxDepth)
	case h.kind() == typeLine:
		length, err := h.scanPoints(data[headerSize:], see)
		return headerSize + length, err
	case h.kind() == typePoint && len(data) >= headerSize+h.pointSize():
		if see != nil {
			see(h.point(data[headerSize:]))
		}
		return headerSize + h.pointSize(), nil
	case h.kind() == typePoint || len(data) < headerSize+countSize:
		return 0, errShort
	}
	at := headerSize + countSize
	for range h.order.Uint32(data[headerSize:]) {
		length, err := h.scanPart(data[at:], depth, see)
		if at += length; err != nil {
			return 0, err
		}
	}
	return at, nil
}

// Walk shows see each point of the shape that is all of data, and returns its type.
func Walk(data []byte, see func(Point)) (code int64, err error) {
	length, err := scan(data, 0, see)
	if err == nil && length < len(data) {
		err = table.BadValues.Errorf("%d bytes follow a shape", len(data)-length)
	}
	h, _ := readHeader(data)
	return h.code, err
}

// Text spells a shape as Well-Known Text, if it is sound.
func Text(data []byte) (string, bool) {
	if _, err := Walk(data, nil); err != nil { // the library believes counts
		return "", false
	}
	shape, err := geomwkb.Unmarshal(data, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN))
	if err != nil {
		return "", false
	}
	text, err := wkt.Marshal(shape)
	return text, err == nil
}
