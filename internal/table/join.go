package table

import (
	"slices"
	"sync"
	"unsafe"

	"strata/decoders/encodings"
	"strata/internal/memory"
)

// slack is the spare room after any buffer of cells. It lets short texts be moved in fixed-size
// pieces, which is much faster than a copy of exact length.
const slack = 32

// AddSlack makes cells fit for a Joiner.
func AddSlack(cells *encodings.Strings) { cells.Data = slices.Grow(cells.Data, slack) }

// put copies a cell to dst[at:] and returns the position after it. Both buffers need slack: it is
// hot, so the callers' sums stand in for bounds checks.
func put(dst []byte, at int, data []byte, cell encodings.Ref) int {
	if cell.Length > slack {
		return at + copy(dst[at:], data[cell.Start:][:cell.Length])
	}
	to := (*[2][16]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(dst)), at))
	from := (*[2][16]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), cell.Start))
	to[0] = from[0]
	to[1] = from[1]
	return at + int(cell.Length)
}

// room returns data at its full capacity, after making sure of n more bytes and the slack. Nothing else may refer to data.
func room(data []byte, n int) []byte {
	data = memory.Regrow(data, n+slack)
	return data[:cap(data)]
}

// Joiner builds rows from columns of cells, with fixed text around each cell.
type Joiner struct {
	// glue has the text before each column, then the text that ends a row.
	glue encodings.Strings
	// bands each join some of very many columns, too many for the cache to follow at once. glue is then for their pieces.
	bands []*Joiner
}

const bandColumns, mostUnbanded = 32, 256

// NewJoiner takes the text before each column, and then the text that ends a row.
func NewJoiner(glue []string) *Joiner {
	var j Joiner
	if columns := len(glue) - 1; columns > mostUnbanded {
		for band := range slices.Chunk(glue[:columns], bandColumns) {
			j.bands = append(j.bands, NewJoiner(append(band, "")))
		}
		glue = append(make([]string, len(j.bands)), glue[columns])
	}
	for _, text := range glue {
		j.glue.Add([]byte(text))
	}
	AddSlack(&j.glue)
	return &j
}

// ObjectJoiner builds JSON objects, each followed by end.
func ObjectJoiner(fields []*Field, end string) *Joiner {
	glue, before := make([]string, 0, len(fields)+1), "{"
	for _, field := range fields {
		glue, before = append(glue, before+Quote(field.Name)+":"), ","
	}
	if len(fields) == 0 {
		return NewJoiner([]string{"{}" + end})
	}
	return NewJoiner(append(glue, "}"+end))
}

var sparePieces = sync.Pool{New: func() any { return new([]encodings.Strings) }}

// Join appends rows. The columns must come from spellers, or have been through AddSlack.
func (j *Joiner) Join(dst *encodings.Strings, columns []encodings.Strings, rows int) {
	if j.bands != nil {
		pieces := sparePieces.Get().(*[]encodings.Strings)
		defer sparePieces.Put(pieces)
		*pieces = slices.Grow((*pieces)[:0], len(j.bands))[:len(j.bands)]
		for i, band := range j.bands {
			(*pieces)[i].Reset()
			band.Join(&(*pieces)[i], columns[i*bandColumns:min((i+1)*bandColumns, len(columns))], rows)
			AddSlack(&(*pieces)[i])
		}
		columns = *pieces
	}
	for i := range columns {
		_ = columns[i].Refs[:rows] // the kernel checks nothing but its room
	}
	glue, before, end := j.glue.Data, j.glue.Refs[:len(columns)], j.glue.Refs[len(columns)]
	at, out := len(dst.Data), room(dst.Data, 0)
	var refs []encodings.Ref
	dst.Refs, refs = encodings.Extend(dst.Refs, rows)
	for row := 0; row < rows; row++ {
		if hasKernels {
			if row, at = joinKernel(out, at, refs, row, columns, &j.glue); row == rows {
				break
			}
		}
		start, size := at, len(glue)
		for i := range columns {
			size += int(columns[i].Refs[row].Length)
		}
		if at+size+slack > len(out) {
			const mostGuessed = 4 << 20
			out = room(out[:at], size+min(size*(rows-row-1), mostGuessed))
		}
		for i := range columns {
			at = put(out, at, glue, before[i])
			at = put(out, at, columns[i].Data, columns[i].Refs[row])
		}
		at = put(out, at, glue, end)
		refs[row] = closeCell(out[:at], start)
	}
	dst.Data = out[:at]
}

// Members is the keys of JSON objects, for readers that spell one row at a time.
type Members struct{ keys encodings.Strings }

// NewMembers takes a key from each field.
func NewMembers(fields []*Field) (m Members) {
	for _, field := range fields {
		m.keys.Add([]byte("," + Quote(field.Name) + ":"))
	}
	AddSlack(&m.keys)
	return m
}

// AppendObject appends an object of the first keys, with a speller's cells as their values. There must be at least one.
func (m *Members) AppendObject(out []byte, cells encodings.Strings) []byte {
	start, at, keys := len(out), len(out), m.keys.Refs[:len(cells.Refs)]
	out = room(out, int(keys[len(keys)-1].Start+keys[len(keys)-1].Length)+encodings.TotalLength(cells.Refs))
	for i, cell := range cells.Refs {
		at = put(out, put(out, at, m.keys.Data, keys[i]), cells.Data, cell)
	}
	out[start], out[at] = '{', '}'
	return out[:at+1]
}
