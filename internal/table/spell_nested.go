package table

import (
	"slices"
	"strconv"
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

func totalLength(refs []encodings.Ref) (total int) {
	for _, ref := range refs {
		total += int(ref.Length)
	}
	return total
}

// room returns data at its full capacity, after making sure of n more bytes and the slack.
func room(data []byte, n int) []byte {
	data = memory.Grow(data, n+slack)
	return data[:cap(data)]
}

// Joiner builds rows from columns of cells, with fixed text around each cell.
type Joiner struct {
	// glue has the text before each column, then the text that ends a row.
	glue encodings.Strings
}

// NewJoiner takes the text before each column, and then the text that ends a row.
func NewJoiner(glue []string) *Joiner {
	var j Joiner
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

// Join appends rows. The columns must come from spellers, or have been through AddSlack.
func (j *Joiner) Join(dst *encodings.Strings, columns []encodings.Strings, rows int) {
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
		out = room(out[:at], size)
		for i := range columns {
			at = put(out, at, glue, before[i])
			at = put(out, at, columns[i].Data, columns[i].Refs[row])
		}
		at = put(out, at, glue, end)
		refs[row] = closeCell(out[:at], start)
	}
	dst.Data = out[:at]
}

var (
	pairJoiner   = NewJoiner([]string{`{"key":`, `,"value":`, "}"})
	memberJoiner = NewJoiner([]string{"", ":", ""})
)

// collections spells lists or maps of the given lengths.
func (s *Speller) collections(lengths []int64) {
	total := 0
	for _, length := range lengths {
		total += int(length)
	}
	items, brackets := s.children[0].Next(total), "[]"
	if s.field.Kind == Map {
		joiner := pairJoiner
		if s.field.Children[0].Kind == String {
			joiner, brackets = memberJoiner, "{}"
			items = s.objectKeys(items)
		}
		s.pieces[0], s.pieces[1] = items, s.children[1].Next(total)
		s.gathered.Bytes.Reset()
		joiner.Join(&s.gathered.Bytes, s.pieces, total)
		items = s.gathered.Bytes
	}
	at, out := len(s.cells.Data), room(s.cells.Data, totalLength(items.Refs)+total+2*len(lengths))
	for _, length := range lengths {
		start := at
		out[at] = brackets[0]
		for _, item := range items.Refs[:length] {
			at = put(out, at+1, items.Data, item)
			out[at] = ','
		}
		at = max(at, start+1)
		out[at] = brackets[1]
		at++
		items.Refs = items.Refs[length:]
		s.cells.Refs = append(s.cells.Refs, encodings.Ref{Start: uint32(start), Length: uint32(at - start)})
	}
	s.cells.Data = out[:at]
}

// objectKeys quotes null keys, which some writers allow and a JSON object cannot have.
func (s *Speller) objectKeys(keys encodings.Strings) encodings.Strings {
	if !s.field.Children[0].Nullable || !slices.ContainsFunc(keys.Refs, IsNull) {
		return keys
	}
	var quoted encodings.Strings
	for i, key := range keys.Refs {
		if IsNull(key) {
			quoted.Add([]byte(Quote(nullText)))
		} else {
			quoted.Add(keys.At(i))
		}
	}
	AddSlack(&quoted)
	return quoted
}

func (s *Speller) unions(tags []int64) {
	counts := make([]int, len(s.children))
	for _, tag := range tags {
		counts[tag]++
	}
	for i, child := range s.children {
		s.pieces[i] = child.Next(counts[i])
	}
	for _, tag := range tags {
		start, branch := len(s.cells.Data), &s.pieces[tag]
		if s.field.Untagged {
			s.cells.Data = append(s.cells.Data, branch.At(0)...)
		} else {
			out := strconv.AppendInt(append(s.cells.Data, `{"tag":`...), tag, 10)
			s.cells.Data = append(append(append(out, `,"value":`...), branch.At(0)...), '}')
		}
		s.cells.Close(start)
		branch.Refs = branch.Refs[1:]
	}
}
