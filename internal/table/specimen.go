package table

import "strata/layout"

// Specimen is some encoded bytes on their own, as a real decoder sees them.
type Specimen struct {
	// Encoding is its name on the command line.
	Encoding string
	// Err says why the values do not suit the encoding. The fields below Idea are then unset.
	Err  error
	Idea layout.Entry

	Bytes []byte
	// Type is what the values were taken for, and Plain their size with no encoding.
	Type  string
	Plain int
	// Values are what the decoder yields, as JSON.
	Values []string
	Root   *layout.Node
	// Steps explain the bytes in order. Truncated says that there would be more.
	Steps     []SpecimenStep
	Truncated bool
}

// SpecimenStep is a node with its explanation.
type SpecimenStep struct {
	Node   *layout.Node
	Figure *layout.Figure
}

// SpellAll spells every slot of a vector as JSON.
func SpellAll(field *Field, v *Vector) (values []string) {
	s := NewSpeller(field, Style{})
	s.Start(v)
	cells := s.Next(v.Len)
	for _, cell := range cells.All() {
		values = append(values, string(cell))
	}
	return values
}
