package dataset

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/table"
)

const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// unescape leaves a percent sign that starts no escape as it is, as Hive does.
func unescape(written string) string {
	if !strings.Contains(written, "%") {
		return written
	}
	parts := strings.Split(written, "%")
	for i := 1; i < len(parts); i++ {
		if plain, err := url.PathUnescape("%" + parts[i]); err == nil {
			parts[i] = plain
		} else {
			parts[i] = "%" + parts[i]
		}
	}
	return strings.Join(parts, "")
}

// readPartitions gives a key the narrowest type that all its values plainly have.
func (t *Table) readPartitions() {
	written := make([]map[string]string, len(t.Members))
	for i, m := range t.Members {
		folders := strings.Split(filepath.ToSlash(source.Shown(m.Location)), "/")
		for _, folder := range folders[:len(folders)-1] {
			name, value, isPartition := strings.Cut(folder, "=")
			if !isPartition || name == "" {
				continue
			}
			key := &table.Field{Name: unescape(name), Nullable: true, Stored: "folder name", ID: len(t.Keys)}
			if key = cmp.Or(namesake(t.Keys, key), key); key.ID == len(t.Keys) {
				t.Keys = append(t.Keys, key)
			}
			if written[i] == nil {
				written[i] = map[string]string{}
			}
			written[i][key.Name] = unescape(value)
		}
	}
	for _, key := range t.Keys {
		shared := map[string]*table.Dictionary{}
		for _, values := range written {
			if value, has := values[key.Name]; has && value != nullPartition {
				shared[value] = nil
			}
		}
		for _, key.Kind = range []table.Kind{table.Int, table.Date, table.Timestamp, table.String} {
			fits := true
			for value := range shared {
				shared[value] = constant(key.Kind, value)
				fits = fits && shared[value] != nil
			}
			if fits {
				break
			}
		}
		switch key.Kind {
		case table.Int:
			key.Bits = 64
		case table.Timestamp:
			key.Unit = table.Nanos
		default:
		}
		for i, m := range t.Members {
			value, has := written[i][key.Name]
			m.partition = append(m.partition, shared[value])
			if !has {
				m.partition[key.ID], m.unnamed = nil, append(m.unnamed, key)
			}
			if m.partition[key.ID] == nil {
				value = "null"
			}
			m.partitionName += "/" + key.Name + "=" + value
		}
	}
}

// constant is a dictionary of one value, or nil if the text is none of that kind.
func constant(kind table.Kind, written string) *table.Dictionary {
	d := &table.Dictionary{Values: table.Vector{Len: 1}}
	v := &d.Values
	n, notNumber := strconv.ParseInt(written, 10, 64)
	switch {
	case kind == table.String:
		v.Bytes.Add([]byte(written))
	case kind == table.Int && notNumber == nil && strconv.FormatInt(n, 10) == written:
		v.Ints = []int64{n}
	case kind == table.Timestamp:
		at, err := time.Parse(time.DateTime, written)
		if err != nil {
			return nil
		}
		v.Ints, v.Nanos = []int64{at.Unix()}, []int32{int32(at.Nanosecond())}
	default:
		day, err := time.Parse(time.DateOnly, written)
		if kind != table.Date || err != nil {
			return nil
		}
		v.Ints = []int64{day.Unix() / (24 * 60 * 60)}
	}
	return d
}

// repeat makes v some slots of a field's constant, or of null.
func repeat(v *table.Vector, field *table.Field, value *table.Dictionary, slots int) {
	v.Prepare(field)
	if v.Len, v.Dictionary = slots, value; value == nil {
		v.Present = append(v.Present, make([]byte, slots)...)
	} else {
		v.Indices = append(v.Indices, make([]uint32, slots)...)
	}
}

// Partition spells a member's values as its path would.
func (m *Member) Partition() string { return strings.TrimPrefix(m.partitionName, "/") }

// Prune returns the members whose partitions leave a clause a chance, without opening any.
func (t *Table) Prune(clause string) ([]*Member, error) {
	if strings.TrimSpace(clause) == "" {
		return t.Members, nil
	}
	p, err := predicate.ParseSome(clause, &table.Field{Kind: table.Struct, Children: t.Keys})
	if err != nil {
		return nil, err
	}
	matcher, values := p.Root.NewMatcher(), new(table.Vector)
	return slices.DeleteFunc(slices.Clone(t.Members), func(m *Member) bool {
		for i, key := range p.Fields {
			if slices.Contains(m.unnamed, t.Keys[key.ID]) {
				return false
			}
			repeat(values.Child(i), key, m.partition[key.ID], 1)
		}
		return matcher.Match(values.Children, 1)[0] == 0
	}), nil
}

// Prepare prunes, and surveys what is left. If that lacks a column that the query names, it surveys all.
func (t *Table) Prepare(ctx context.Context, clause string, columns []string) (members []*Member, fields []*table.Field, err error) {
	if members, err = t.Prune(clause); err != nil {
		return nil, nil, err
	}
	some := members
	if len(members) == 0 {
		some = t.Members[:1] // for the headings
	}
	for _, surveyed := range [][]*Member{some, t.Members} {
		if err = t.Survey(ctx, surveyed, false); err == nil {
			fields, err = t.Schema.Select(columns)
		}
		if err == nil && strings.TrimSpace(clause) != "" {
			_, err = predicate.Parse(clause, t.Schema)
		}
		if !errors.As(err, new(*table.UnknownColumn)) {
			break
		}
	}
	return members, fields, err
}
