package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// RecordLine is one field or list item of a row that is unfolded.
type RecordLine struct {
	Label string
	// Path leads to it, and Name spells that as `locate --column` takes it.
	Path []table.Part
	Name string
	Cell
	// Parts is how many lines directly below it are its own.
	Parts int
	// Depth is 0 for a column.
	Depth int
}

// mostItems is how many items of one list or map a record shows.
const mostItems = 2000

// Record unfolds one row, depth first. With an error come the lines of the fields that it spares.
func Record(ctx context.Context, file table.File, fields []*table.Field, row int64) ([]RecordLine, error) {
	lines, err := unfold(ctx, file, fields, row)
	for i := 0; err != nil && len(fields) > 1 && i < len(fields) && ctx.Err() == nil; i++ {
		sound, _ := unfold(ctx, file, fields[i:i+1], row)
		lines = append(lines, sound...)
	}
	return lines, err
}

func unfold(ctx context.Context, file table.File, fields []*table.Field, row int64) (lines []RecordLine, err error) {
	newWorker := func() Worker[[]RecordLine] {
		return func(batch *table.Batch, send func([]RecordLine) bool) {
			var u unfolder
			for i, field := range fields {
				u.add(RecordLine{Label: field.Name, Name: field.Name, Path: []table.Part{{Field: field, Index: -1}}}, batch.Children[i], 0)
			}
			send(u)
		}
	}
	err = Scan(ctx, file, table.Request{Fields: fields, First: row, Count: 1}, 1, newWorker, func(all []RecordLine) error {
		lines = all
		return nil
	})
	return lines, err
}

type unfolder []RecordLine

func (u *unfolder) add(line RecordLine, v *table.Vector, slot int) {
	field := line.Path[len(line.Path)-1].Field
	if line.Null = v.IsNull(slot) || field.Kind == table.Null; line.Null || !field.Nested() {
		line.Text = table.Spell(field, v, slot, table.ForPeople)
		*u = append(*u, line)
		return
	}
	at := len(*u)
	*u = append(*u, line)
	below := func(label, name string, child, index int) {
		(*u)[at].Parts++
		path := append(slices.Clone(line.Path), table.Part{Field: field.Children[child], Index: index})
		u.add(RecordLine{Label: label, Name: line.Name + name, Path: path, Depth: line.Depth + 1}, v.Children[child], childSlot(field, v, slot, child)+max(index, 0))
	}
	switch filled := v.Filled(0, slot); field.Kind {
	case table.Struct:
		for i, child := range field.Children {
			below(child.Name, "."+child.Name, i, -1)
		}
	case table.Union:
		tag := int(v.Ints[filled])
		below(fmt.Sprint("branch ", tag), "."+field.Children[tag].Name, tag, -1)
	default:
		length := int(v.Ints[filled])
		if (*u)[at].Text = text.Count(length, "item"); length > mostItems {
			(*u)[at].Text += ", of which " + text.Number(mostItems) + " are shown"
		}
		for index := range min(length, mostItems) {
			for i, child := range field.Children {
				name := fmt.Sprintf("[%d]", index)
				if field.Kind == table.Map {
					name += "." + child.Name
				}
				below(name, name, i, index)
			}
		}
	}
}

// childSlot is the first slot of a child vector that belongs to a slot, which is not null, of its parent.
func childSlot(parent *table.Field, v *table.Vector, slot, child int) (first int) {
	filled := v.Filled(0, slot)
	if parent.Kind == table.Struct {
		return filled
	}
	for _, n := range v.Ints[:filled] {
		if parent.Kind != table.Union {
			first += int(n)
		} else if n == int64(child) {
			first++
		}
	}
	return first
}

// Shape says what the file stores to give a line its place in the record: repetition and definition
// levels where it has them, and otherwise the line's own presence bit and length.
func Shape(file table.File, row int64, line RecordLine) (string, error) {
	const enough = 64
	steps, _, err := file.Locate(row, line.Path, enough)
	var parts []string
	for _, role := range []string{layout.RoleRepetition, layout.RoleDefinition} {
		if at := slices.IndexFunc(steps, func(s layout.Step) bool { return s.Role == role }); at >= 0 && line.Parts == 0 {
			parts = append(parts, role[:3]+" "+steps[at].Node.Value)
		}
	}
	own := line.Path[0].Field.Name
	for i, part := range line.Path[1:] {
		own = line.Path[i].Field.PathTo(own, part.Field)
	}
	seen := map[string]bool{}
	for _, s := range steps {
		isLength := s.Role == layout.RoleLength && line.Path[len(line.Path)-1].Field.Nested()
		if (s.Role == layout.RolePresence || isLength) && s.Node.Column != nil && s.Node.Column.Name == own && !seen[s.Role] {
			value := s.Node.Value
			if !isLength {
				value = text.Either(line.Null, "0", "1") // the node may be a whole byte of flags
			}
			parts, seen[s.Role] = append(parts, s.Role+" "+value), true
		}
	}
	return strings.Join(parts, "  "), err
}
