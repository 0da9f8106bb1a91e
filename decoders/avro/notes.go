package avro

import (
	"fmt"

	"strata/decoders/encodings"
	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// These tell the recorder what the decoder has just read.

func (d *decoder) noteLength(start, length int) {
	d.recorder.Note(record.Note{
		Name: "length", Role: layout.RoleLength, From: start, To: d.at - length, Value: fmt.Sprint(length), Term: "bytes",
		Says: "The value takes the next " + text.Count(length, "byte") + ".", Draw: record.ZigzagVarint,
	})
}

func (d *decoder) noteValue(s *step, start int) {
	note := record.Note{Name: "value", From: start, To: d.at, Term: "bytes"}
	switch s.op {
	case kindInt, kindLong, kindEnum:
		stored, _, _ := encodings.Uvarint(d.data, start)
		if note.Draw, note.Term = record.ZigzagVarint, "varint"; s.op == kindEnum {
			note.Says = fmt.Sprintf("It is stored as its place among the schema's %s.", text.Count(len(s.renumber), "symbol"))
		} else if meaning := s.field.ExplainInteger(encodings.Unzigzag(stored)); meaning != "" {
			note.Says = "It is stored as " + meaning + "."
		}
	case kindFloat, kindDouble:
		note.Draw, note.Term = table.ExplainFloat, "record"
	case kindBoolean:
		note.Draw, note.Term = record.BigEndian, "record"
	default:
		if s.field.Kind == table.String {
			note.Draw = record.Letters
		}
		if s.field.Kind == table.Decimal {
			note.Draw, note.Says = record.BigEndian, fmt.Sprintf("Its digits are stored highest byte first, and the schema puts the point %s from the right.", text.Count(s.field.Scale, "place"))
		}
	}
	d.recorder.Note(note)
}

func (d *decoder) noteBigDecimal(start, afterDigits, digits int, scale int64) {
	const term = "big-decimal"
	d.recorder.Note(record.Note{
		Name: "digits_length", Role: layout.RoleLength, From: start, To: afterDigits - digits, Value: fmt.Sprint(digits), Term: term,
		Says: "The digits take the next " + text.Count(digits, "byte") + ".", Draw: record.ZigzagVarint,
	})
	d.recorder.Note(record.Note{Name: "value", From: afterDigits - digits, To: afterDigits, Term: term, Says: "Its digits are stored highest byte first.", Draw: record.BigEndian})
	d.recorder.Note(record.Note{
		Name: "scale", Role: layout.RoleBase, From: afterDigits, To: d.at, Value: fmt.Sprint(scale), Term: term,
		Says: "This value's point lies " + text.Count(scale, "place") + " from the right.", Draw: record.ZigzagVarint,
	})
}

func (d *decoder) noteBranch(s *step, start, branch int) {
	taken := s.writer.branches[branch].String()
	d.recorder.Note(record.Note{
		Name: "branch", Role: layout.RoleIndex, From: start, To: d.at, Value: fmt.Sprint(branch), Summary: fmt.Sprintf("%d → %s", branch, taken), Term: "union",
		Says: fmt.Sprintf("Of %s, this value takes branch %d: %s.", s.writer, branch, taken), Draw: record.ZigzagVarint,
	})
}

func (d *decoder) noteCount(start, middle int, count, size int64) {
	note := record.Note{Name: "count", Role: layout.RoleLength, From: start, To: middle, Value: fmt.Sprint(count), Term: "array", Draw: record.ZigzagVarint}
	switch note.Summary = text.Count(max(count, -count), "item"); {
	case count == 0:
		note.Name, note.Summary, note.Says = "end", "no more items", "A count of 0 says that no more items follow."
	case count < 0:
		note.Says = "A block of " + note.Summary + " follows. The count is negative to say that the block's size comes first."
	default:
		note.Says = "A block of " + note.Summary + " follows."
	}
	if d.recorder.Note(note); count < 0 {
		d.recorder.Note(record.Note{
			Name: "size", From: middle, To: d.at, Value: fmt.Sprint(size), Term: "array", Draw: record.ZigzagVarint,
			Says: "The block takes " + text.Count(size, "byte") + ", so a reader can skip it without decoding its items.",
		})
	}
}
