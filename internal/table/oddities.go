package table

import (
	"fmt"

	"strata/internal/text"
)

// Oddities gathers warnings that may come for every row. Of each kind it spells only the first few.
type Oddities struct {
	Findings []Finding
	// Place gives a finding the place that is being read.
	Place func(*Finding)

	seen map[oddKind][]int
}

type oddKind struct {
	code  Code
	field *Field
}

// Add counts a warning. describe is called only if it is one of the first.
func (o *Oddities) Add(code Code, field *Field, describe func() error) {
	const spelled = 5
	kind := oddKind{code, field}
	if seen := o.seen[kind]; len(seen) == spelled {
		o.Findings[seen[spelled-1]].Times++
		return
	}
	f := code.At(0, describe()).As(Warning)
	if f.Times = 1; field != nil {
		f.Column = field.Name
	}
	if o.Place(&f); o.seen == nil {
		o.seen = map[oddKind][]int{}
	}
	o.seen[kind], o.Findings = append(o.seen[kind], len(o.Findings)), append(o.Findings, f)
}

// Note counts a value that its type turns into null, or changes.
func (o *Oddities) Note(code Code, field *Field, value []byte) {
	o.Add(code, field, func() error {
		does := "does not parse as %s, and reads as null"
		if code == AlteredValues {
			does = "is cut or rounded to fit %s"
		}
		found := text.Brief(Quote(string(value)), 60)
		return &Problem{code, field.TypeName(), found, fmt.Errorf("%s "+does, found, field.TypeName())}
	})
}
