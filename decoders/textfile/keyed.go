package textfile

import (
	"strata/decoders/encodings"
	"strata/decoders/jsonwalk"
	"strata/internal/table"
)

// members yields the keys of a row of JSON or XML, each with its value as JSON.
type members func(row []byte, yield func(key, value []byte)) error

// keyed fills columns from rows that name their own.
type keyed struct {
	fields []*table.Field
	routes map[string][]route
	// usual has the keys of the last row, which the next mostly repeats. seen counts those of this one.
	usual []usualKey
	seen  int

	vectors []*table.Vector
	// found is where each column's value for this row has been put. It is empty if there is none yet.
	found []encodings.Ref
}

// route leads from a key to a column, which takes the value whole or a part of it.
type route struct {
	column int
	whole  bool
}

type usualKey struct {
	key    []byte
	routes []route
}

func keyedDecoder(fields []*table.Field, columns *columnSet, each members) rowDecoder {
	known, _ := columns.all()
	k := &keyed{fields: fields, routes: map[string][]route{}, found: make([]encodings.Ref, len(fields))}
	for i, field := range fields {
		key := known[field.ID-1].Name
		if k.routes[key] = append(k.routes[key], route{i, key == field.Name}); field.Within != "" {
			k.routes[field.Name] = append(k.routes[field.Name], route{i, true}) // a later row may have the whole path as one key
		}
	}
	take := k.take
	return func(row []byte, vectors []*table.Vector) error {
		k.vectors, k.seen = vectors, 0
		clear(k.found)
		if err := each(row, take); err != nil {
			return err
		}
		for i, ref := range k.found {
			if v := vectors[i]; ref.Length == 0 || string(v.Bytes.Data[ref.Start:][:ref.Length]) == "null" {
				v.AddNull()
			} else {
				v.AddSlot()
				v.Bytes.Refs = append(v.Bytes.Refs, ref)
			}
		}
		return nil
	}
}

func (k *keyed) take(key, value []byte) {
	if k.seen == len(k.usual) {
		k.usual = append(k.usual, usualKey{routes: k.routes[""]})
	}
	usual := &k.usual[k.seen]
	if k.seen = (k.seen + 1) % mostColumns; string(usual.key) != string(key) {
		usual.key, usual.routes = append(usual.key[:0], key...), k.routes[string(key)]
	}
	for _, r := range usual.routes {
		cells := &k.vectors[r.column].Bytes
		start := len(cells.Data)
		switch {
		case r.whole:
			cells.Data = append(cells.Data, value...)
		case k.found[r.column].Length == 0:
			cells.Data = jsonwalk.AppendWithin(cells.Data, value, k.fields[r.column].Within)
		default:
			continue
		}
		k.found[r.column] = encodings.Ref{Start: uint32(start), Length: uint32(len(cells.Data) - start)}
	}
}

// wholeDecoder fills one vector with rows that spell appends as JSON objects.
func wholeDecoder(spell func(out, row []byte) ([]byte, error)) rowDecoder {
	return func(row []byte, vectors []*table.Vector) error {
		cells := &vectors[0].Bytes
		start := len(cells.Data)
		out, err := spell(cells.Data, row)
		if err == nil {
			cells.Data = out
			cells.Close(start)
			vectors[0].AddSlot()
		}
		return err
	}
}

func isWhole(fields []*table.Field) bool { return len(fields) == 1 && fields[0] == wholeRow }
