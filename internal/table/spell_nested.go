package table

import (
	"slices"
	"strconv"

	"strata/decoders/encodings"
)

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
	at, out := len(s.cells.Data), room(s.cells.Data, encodings.TotalLength(items.Refs)+total+2*len(lengths))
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
