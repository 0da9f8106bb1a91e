package table

import (
	"iter"

	"strata/internal/source"
	"strata/layout"
)

// Checker is a File that can verify itself, and go on past damage.
type Checker interface {
	// Check yields tasks that decode some fields, in row order. With prove set, they also hold the
	// metadata to the values. It is called only if the file's schema can be read.
	Check(fields []*Field, prove bool) iter.Seq[Task]
}

// Damaged is a File that could be opened only by rebuilding a part of it.
type Damaged interface {
	// Damage is nil if nothing had to be rebuilt.
	Damage() error
}

// Task checks a part of a file. Tasks run in parallel.
type Task func(*Outcome)

// Outcome is what a task found.
type Outcome struct {
	Findings []Finding
	// Verified counts what was found true, by a noun. Unverified says what could not be checked.
	Verified   map[string]int64
	Unverified []string
	// Bytes is how much of the file the task covered.
	Bytes int64
	// Spans are rows that this task and those before it are done with.
	Spans []RowSpan
	// Then, if set, runs after that of all the tasks before.
	Then func()
	// Err is a failure to read, which says nothing about the file.
	Err error
	// Scratch is for the format to keep its buffers in, from one task of a worker to the next.
	Scratch any
}

// RowSpan is consecutive rows, numbered as findings number them.
type RowSpan struct {
	layout.Rows
	// File reads them. Its row 0 is the row Origin.
	File   File
	Origin int64
}

// Add adds a finding.
func (o *Outcome) Add(f Finding) { o.Findings = append(o.Findings, f) }

// Failed reports whether there is an error, and keeps one that says nothing about the file.
func (o *Outcome) Failed(err error) bool {
	if source.Transient(err) {
		o.Err = err
	}
	return err != nil
}

// Verify counts things that were found true.
func (o *Outcome) Verify(noun string, count int64) {
	if o.Verified == nil {
		o.Verified = map[string]int64{}
	}
	o.Verified[noun] += count
}

// Skip says what could not be checked.
func (o *Outcome) Skip(what string) {
	if len(o.Unverified) == 0 || o.Unverified[len(o.Unverified)-1] != what {
		o.Unverified = append(o.Unverified, what)
	}
}

// FindGaps reports the gaps among the largest nodes that each play one part, and a wrong magic number.
func (o *Outcome) FindGaps(root *layout.Node) {
	o.Failed(root.EachPart(func(n *layout.Node) error {
		if n.Kind == layout.KindGap {
			o.Add(Gap.At(n.Span.Offset(), Gap.Errorf("nothing points at these %s", n.Extent())).As(Warning))
		} else if n.Kind == layout.KindError && n.Span.Start == 0 {
			o.Add(BadHeader.At(0, BadHeader.Errorf("%s", n.Summary)))
		}
		return nil
	}))
}
