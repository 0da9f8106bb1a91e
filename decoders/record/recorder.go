// Package record turns one row of a row format into nodes, by listening to the code that decodes it.
//
// A decoder takes a *Recorder, which is nil when decoding in bulk, and tells it where each value
// begins and ends and what the bytes between are for.
package record

import (
	"cmp"
	"fmt"
	"strconv"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Recorder collects what a decoder reads. Positions count bytes of the data being decoded.
type Recorder struct {
	data layout.Buffer
	// columns is indexed by field ID.
	columns []*layout.Column
	open    []*event
	shift   int
	events  int
}

// Note is some bytes of a value, with what they are for.
type Note struct {
	Name string
	// Role is set if they lead to the value, and empty if they only frame it.
	Role     string
	From, To int
	// Bit, counted from 1 at the lowest, narrows the note to that bit of its one byte.
	Bit int
	// Value is JSON. The bytes of the value itself leave it empty, and get the value's own.
	Value, Summary, Says, Term string
	Draw                       func(*layout.Figure, []byte)
	// Of, if set, is the value that the note is about, where that is not the one it lies in.
	Of *layout.Part
}

type event struct {
	Note
	field    *table.Field
	index    int
	vector   *table.Vector
	slot     int
	children []*event
	// cut says that it has more children than were kept.
	cut bool
}

// Shift says that positions count from this much further on, for a decoder that is handed the rest of the data.
func (r *Recorder) Shift(by int) { r.shift += by }

// Begin starts a value of a field, which goes in v. index is its place in a list, or -1.
func (r *Recorder) Begin(name string, field *table.Field, index int, v *table.Vector, at int) {
	e := &event{Name: name, From: at + r.shift, field: field, index: index, vector: v, slot: v.Len}
	r.add(e)
	r.open = append(r.open, e)
}

// End finishes the value that was begun last.
func (r *Recorder) End(at int) {
	r.open[len(r.open)-1].To, r.open = at+r.shift, r.open[:len(r.open)-1]
}

// Note says what some bytes of the current value are for.
func (r *Recorder) Note(note Note) {
	note.From, note.To = note.From+r.shift, note.To+r.shift
	r.add(&event{Note: note})
}

// Remark adds a sentence about the current value, such as why it is null.
func (r *Recorder) Remark(format string, args ...any) {
	r.open[len(r.open)-1].Says = fmt.Sprintf(format, args...)
}

func (r *Recorder) add(e *event) {
	parent := r.open[len(r.open)-1]
	if r.events++; r.events > mostEvents {
		parent.cut = true
		return
	}
	parent.children = append(parent.children, e)
}

// mostEvents bounds the memory of one record's nodes.
const mostEvents = 1 << 18

// Decode reads one value from data into v.
type Decode func(data []byte, v *table.Vector, r *Recorder) error

// Describe makes n the node of the one value that is all of its span. columns is indexed by field ID.
func Describe(n *layout.Node, field *table.Field, columns []*layout.Column, decode Decode) error {
	data, err := n.Span.Load()
	if err != nil {
		return err
	}
	top := &event{To: len(data.Data), field: field, index: -1, vector: new(table.Vector)}
	top.vector.Prepare(field)
	r := &Recorder{data: data, columns: columns, open: []*event{top}}
	damage := decode(data.Data, top.vector, r)
	if source.Transient(damage) || damage != nil && len(top.children) == 0 {
		return damage
	}
	// What was under way when the damage was met runs to the end, and holds the error.
	for _, e := range r.open {
		if e.To = len(data.Data); damage != nil {
			e.vector = nil
		}
	}
	r.describe(n, top, damage)
	return nil
}

func (r *Recorder) span(e *event) layout.Span {
	if e.Bit > 0 {
		return r.data.BitSpan(8*e.From+e.Bit-1, 1, false)
	}
	return r.data.Span(e.From, e.To)
}

func (r *Recorder) describe(n *layout.Node, e *event, damage error) {
	if n.Kind, n.Part = layout.KindValue, (&layout.Part{Field: e.field.ID, Index: e.index}); e.field.ID < 0 || e.field.ID >= len(r.columns) {
		n.Part = nil
	} else if n.Column = r.columns[e.field.ID]; n.Column == nil {
		n.Kind, n.Part = "record", nil
	}
	if _, err := strconv.Atoi(n.Name); err == nil && n.Label == "" {
		n.Label = "#" + n.Name
	}
	value := "damaged"
	if e.vector != nil {
		value = table.Spell(e.field, e.vector, e.slot, table.Style{})
	}
	isWhole := e.vector != nil && (value == "null" || !e.field.Nested() && e.field.Kind != table.JSON || e.field.Untagged && value[0] != '{' && value[0] != '[')
	if n.Value = value; !isWhole {
		if n.Value, n.Summary = "", text.Brief(value, 200); n.Kind == layout.KindValue {
			n.Kind = "composite"
		}
	}
	n.Explain = func(f *layout.Figure) error {
		rows, err := n.FindRows()
		subject := "the record"
		if n.Column != nil {
			subject = "`" + n.Column.Name + "`"
		}
		if f.Say("%s%s is %s.", rows.Opening(), subject, layout.BriefValue(value)); e.Says != "" {
			f.Say("%s", e.Says)
		}
		return err
	}
	n.Class = layout.Data
	if len(e.children) == 0 && damage == nil && e.From == e.To {
		return
	}
	if only := e.children; len(only) == 1 && !e.cut && only[0].field == nil && only[0].Value == "" && only[0].From == e.From && only[0].To == e.To {
		r.describeOwnBytes(n, only[0])
		return
	}
	n.Fill = func(t *layout.Tile) error { return r.fill(t, n, e, damage) }
}

func (r *Recorder) fill(t *layout.Tile, n *layout.Node, e *event, damage error) error {
	t.Pad("nothing in the schema reads it")
	for _, child := range e.children {
		t.Lazy(child.Name, r.span(child), func(part *layout.Node) error {
			switch {
			case child.field != nil && child.vector == nil:
				r.describe(part, child, damage)
			case child.field != nil:
				r.describe(part, child, nil)
			case child.Value == "":
				part.Kind, part.Value, part.Explain = layout.KindValue, cmp.Or(n.Value, table.Quote(n.Summary)), n.Explain
				r.describeOwnBytes(part, child)
			default:
				r.describeNote(part, child)
			}
			return nil
		})
	}
	if e.cut {
		return cmp.Or(damage, layout.Unsupported("only the first %s parts of a record have nodes", text.Number(mostEvents)))
	}
	if last := len(e.children) - 1; last >= 0 && e.children[last].field != nil && e.children[last].vector == nil {
		return nil // the damage lies deeper
	}
	return damage
}

// describeOwnBytes finishes the node of the bytes that hold a value itself.
func (r *Recorder) describeOwnBytes(n *layout.Node, e *event) {
	n.Role, n.Term = layout.RoleValue, e.Term
	r.addNote(n, e)
}

func (r *Recorder) describeNote(n *layout.Node, e *event) {
	n.Kind, n.Class, n.Label = layout.KindField, layout.Framing, layout.Spaced(n.Name)
	n.Role, n.Part, n.Term, n.Value, n.Summary = e.Role, e.Of, e.Term, e.Value, e.Summary
	r.addNote(n, e)
}

func (r *Recorder) addNote(n *layout.Node, e *event) {
	n.Also(func(f *layout.Figure) error {
		if e.Says != "" {
			f.Say("%s", e.Says)
		}
		if e.Draw != nil {
			e.Draw(f, r.data.Data[e.From:e.To])
		}
		return nil
	})
}
