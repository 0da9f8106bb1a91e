package variant

import (
	"slices"
	"strings"

	"strata/decoders/jsonwalk"
	"strata/internal/table"
)

// The names of a variant's columns. Wherever there is a value, a typed value may stand beside it:
// a primitive, a struct with such a pair for each of some keys, or a list of such pairs.
const (
	MetadataName = "metadata"
	ValueName    = "value"
	typedName    = "typed_value"
)

// Fits reports whether a struct is laid out as a variant.
func Fits(parts *table.Field) bool {
	at := childNamed(parts, MetadataName)
	return at >= 0 && parts.Children[at].Kind == table.Binary && fitsPair(parts, 1)
}

func childNamed(f *table.Field, name string) int {
	return slices.IndexFunc(f.Children, func(child *table.Field) bool { return child.Name == name })
}

func fitsPair(f *table.Field, found int) bool {
	if at := childNamed(f, ValueName); at >= 0 && f.Children[at].Kind == table.Binary {
		found++
	}
	if at := childNamed(f, typedName); at >= 0 {
		typed := f.Children[at]
		if typed.Kind != table.Map && typed.Apart == nil && !slices.ContainsFunc(typed.Children, func(pair *table.Field) bool { return !fitsPair(pair, 0) }) {
			found++
		}
	}
	return f.Kind == table.Struct && found > 0 && found == len(f.Children)
}

// Needed leaves out the shredded keys that a dotted path does not lead through.
func Needed(parts *table.Field, within string) *table.Field {
	at := childNamed(parts, typedName)
	if within == "" || at < 0 || parts.Children[at].Kind != table.Struct {
		return parts
	}
	needed, typed := *parts, *parts.Children[at]
	typed.Children = slices.DeleteFunc(slices.Clone(typed.Children), func(pair *table.Field) bool {
		_, leads := jsonwalk.PathBelow(within, pair.Name)
		return !leads
	})
	needed.Children = slices.Clone(parts.Children)
	if needed.Children[at] = &typed; len(typed.Children) == 0 {
		needed.Children = slices.Delete(needed.Children, at, at+1)
	}
	return &needed
}

// cursor steps through the slots of a vector. One that has none is always null.
type cursor struct {
	*table.Vector
	slot, filled int
}

func (c *cursor) next() (present bool) {
	if c.Vector == nil {
		return false
	}
	if c.slot++; c.IsNull(c.slot - 1) {
		return false
	}
	c.filled++
	return true
}

func (c *cursor) current() table.Value { return c.Value(c.filled - 1) }

func (c *cursor) bytes() []byte {
	v := c.current()
	return v.Bytes.At(v.At)
}

// pair is a value and a typed value.
type pair struct {
	field, typedField *table.Field
	// at is its position in the typed value that holds it, and key its name as it starts a member.
	at        int
	name, key []byte
	// below is sorted by name, as an object's keys are.
	below             []*pair
	own, value, typed cursor
}

func newPair(field *table.Field, at int) *pair {
	p := &pair{field: field, at: at, name: []byte(field.Name), key: []byte(table.Quote(field.Name) + ":")}
	if at := childNamed(field, typedName); at >= 0 {
		p.typedField = field.Children[at]
		for i, child := range p.typedField.Children {
			p.below = append(p.below, newPair(child, i))
		}
		slices.SortFunc(p.below, func(a, b *pair) int { return strings.Compare(a.field.Name, b.field.Name) })
	}
	return p
}

func (p *pair) cursorOf(v *table.Vector, name string) cursor {
	if at := childNamed(p.field, name); at >= 0 {
		return cursor{Vector: v.Children[at]}
	}
	return cursor{}
}

func (p *pair) start(v *table.Vector) {
	p.own, p.value, p.typed = cursor{Vector: v}, p.cursorOf(v, ValueName), p.cursorOf(v, typedName)
	for _, below := range p.below {
		below.start(p.typed.Children[below.at])
	}
}

// Rebuilder makes JSON of a variant's columns.
type Rebuilder struct {
	speller
	top    *pair
	within string
	whole  []byte
}

// NewRebuilder takes a struct that Fits, and a dotted path to the part that is wanted, if not all is.
func NewRebuilder(parts *table.Field, within string) *Rebuilder {
	return &Rebuilder{top: newPair(parts, 0), within: within}
}

// Rebuild fills a vector of JSON. With an error, it says how many variants that were not null came before.
func (r *Rebuilder) Rebuild(dst, parts *table.Vector) (sound int, err error) {
	dst.Reset()
	r.top.start(parts)
	metadata := r.top.cursorOf(parts, MetadataName)
	for slot := range parts.Len {
		out, start := dst.Bytes.Data, len(dst.Bytes.Data)
		if !parts.IsNull(slot) {
			if err = errShort; metadata.next() {
				r.metadata, err = readMetadata(metadata.bytes())
			}
		}
		if err == nil {
			out, err = r.appendPair(out, r.top)
		}
		if err != nil {
			return parts.Filled(0, slot), err
		}
		if r.within != "" && len(out) > start {
			r.whole = append(r.whole[:0], out[start:]...)
			out = jsonwalk.AppendWithin(out[:start], r.whole, r.within)
		}
		if text := out[start:]; len(text) == 0 || string(text) == "null" {
			dst.AddNull()
		} else {
			dst.AddSlot()
			dst.Bytes.Data = out
			dst.Bytes.Close(start)
		}
	}
	return 0, nil
}

// appendPair appends nothing for a value that is missing.
func (r *Rebuilder) appendPair(out []byte, p *pair) (_ []byte, err error) {
	if len(out) > maxText {
		return out, errTooLong
	} else if !p.own.next() {
		return out, nil
	}
	switch hasValue, hasTyped := p.value.next(), p.typed.next(); {
	case !hasValue && !hasTyped:
		return out, nil
	case !hasTyped:
		return r.appendBytes(out, p.value.bytes(), 0)
	case p.typedField.Kind == table.Struct:
		return r.appendObject(out, p, hasValue)
	case hasValue:
		return out, table.BadValues.Errorf("a variant has both a value and a typed value at %q, and is no object", p.name)
	case p.typedField.Kind != table.List:
		return r.leaves.Append(out, p.typedField, p.typed.current()), nil
	}
	out = append(out, '[')
	for left := p.typed.Ints[p.typed.filled-1]; left > 0 && err == nil; left-- {
		before := len(out)
		if out, err = r.appendPair(out, p.below[0]); len(out) == before {
			out = append(out, "null"...)
		}
		out = append(out, ',')
	}
	return closeWith(out, ']'), err
}

// appendObject merges the shredded keys with those that the value has.
func (r *Rebuilder) appendObject(out []byte, p *pair, hasValue bool) (_ []byte, err error) {
	var others value
	if hasValue {
		if err := others.scan(p.value.bytes()); err != nil {
			return out, err
		} else if !others.isObject() {
			return out, table.BadValues.Errorf("a variant has shredded keys at %q, but its value there is no object", p.name)
		}
	}
	out = append(out, '{')
	rest := members{of: &others}
	for _, below := range p.below {
		if out, err = r.appendMembers(out, &rest, below.name, 0); err != nil {
			return out, err
		}
		before := len(out)
		if out, err = r.appendPair(append(out, below.key...), below); err != nil {
			return out, err
		} else if out = append(out, ','); len(out) == before+len(below.key)+1 {
			out = out[:before]
		}
	}
	out, err = r.appendMembers(out, &rest, nil, 0)
	return closeWith(out, '}'), err
}
