package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Report is what checking a file has found so far.
type Report struct {
	// Findings are the gravest first.
	Findings []Folded
	// Rows counts those that can be read, and Lost those that cannot. Uncounted says that more are lost.
	Rows, Lost int64
	Uncounted  bool
	Verified   map[string]int64
	Unverified []string
}

// Folded is a finding with its repeats: those of the same code, severity and column.
type Folded struct {
	table.Finding
	// Others are the next few, and Offsets those of many more.
	Others  []table.Finding
	Offsets []int64
	// Affected is the rows of them all, unless MoreRows says that there were too many ranges to keep.
	Affected []layout.Rows
	MoreRows bool
}

const mostOthers, mostOffsets, mostRanges, mostFolded = 4, 512, 64, 200

// Count is the number of findings of a severity, with repeats counted once.
func (r *Report) Count(severity table.Severity) (count int) {
	for i := range r.Findings {
		if r.Findings[i].Severity == severity {
			count++
		}
	}
	return count
}

func (r *Report) has(code table.Code) bool {
	return slices.ContainsFunc(r.Findings, func(f Folded) bool { return f.Code == code })
}

// Proofs says what was verified.
func (r *Report) Proofs() (proofs []string) {
	for _, noun := range slices.Sorted(maps.Keys(r.Verified)) {
		if r.Verified[noun] > 0 {
			proofs = append(proofs, text.Count(r.Verified[noun], noun))
		}
	}
	return proofs
}

// place gives a finding the path of the largest node that starts at its offset, or else the smallest that holds it.
func place(root *layout.Node, f *table.Finding) {
	if f.Path != "" || root.Span.Length() == 0 {
		f.Path = cmp.Or(f.Path, "/")
		return
	}
	bit := 8 * min(f.Offset, root.Span.Length()-1)
	// If the descent fails part-way, the node that it reached is still a true place.
	n, _ := root.Descend(root.Span.Space, bit, func(n *layout.Node) bool {
		return n.Span.Start == bit && n.Class != layout.Mixed && !slices.Contains([]string{"column_chunk", "indexes", "index", "split", "rows"}, n.Kind)
	})
	f.Path = n.Path()
}

func (r *Report) add(root *layout.Node, f table.Finding) {
	r.Uncounted = r.Uncounted || f.Uncounted
	f.Times = max(f.Times, 1)
	// A very wide table would have a finding for each column, so past a limit the column no longer counts.
	at := slices.IndexFunc(r.Findings, func(other Folded) bool {
		return other.Code == f.Code && other.Severity == f.Severity && (other.Column == f.Column || len(r.Findings) >= mostFolded)
	})
	if at < 0 {
		place(root, &f)
		at = sort.Search(len(r.Findings), func(i int) bool { return r.Findings[i].Severity > f.Severity })
		r.Findings = slices.Insert(r.Findings, at, Folded{Finding: f, Offsets: []int64{f.Offset}})
	} else if folded := &r.Findings[at]; f.Offset != folded.Offsets[len(folded.Offsets)-1] || !f.Lost || f.Message != folded.Message {
		if folded.Times += f.Times; len(folded.Others) < mostOthers {
			place(root, &f)
			folded.Others = append(folded.Others, f)
		}
		if len(folded.Offsets) < mostOffsets {
			folded.Offsets = append(folded.Offsets, f.Offset)
		}
	}
	if folded := &r.Findings[at]; len(folded.Affected) == mostRanges {
		folded.MoreRows = true
	} else if f.Rows.Count > 0 {
		folded.Affected = addRows(slices.Clone(folded.Affected), f.Rows) // a snapshot may share the old ones
	}
}

// Add takes in another report's totals, but not its findings.
func (r *Report) Add(more *Report) {
	r.Rows, r.Lost, r.Uncounted = r.Rows+more.Rows, r.Lost+more.Lost, r.Uncounted || more.Uncounted
	for noun, count := range more.Verified {
		r.Verified[noun] += count
	}
	r.Unverified = appendNew(r.Unverified, more.Unverified...)
}

// take adds an outcome, and returns the rows that it shows to be sound.
func (r *Report) take(root *layout.Node, o *table.Outcome, s *sieve) []table.RowSpan {
	for _, f := range o.Findings {
		r.add(root, f)
	}
	r.Add(&Report{Verified: o.Verified, Unverified: o.Unverified})
	sound := s.sound(o)
	for _, span := range o.Spans {
		r.Lost += span.Count
	}
	for _, span := range sound {
		r.Rows, r.Lost = r.Rows+span.Count, r.Lost-span.Count
	}
	return sound
}

func (r *Report) snapshot() *Report {
	copied := *r
	copied.Findings, copied.Verified = slices.Clone(r.Findings), maps.Clone(r.Verified)
	return &copied
}

// Damage is what had to be rebuilt to open a file, or nil.
func Damage(file table.File) error {
	if damaged, ok := file.(table.Damaged); ok {
		return damaged.Damage()
	}
	return nil
}

// Check decodes every value, and holds the metadata to them. seen, unless it is nil, gets a copy of
// the report whenever there is a new finding. Damage is no error here: it is in the report.
func Check(ctx context.Context, src *source.Source, file table.File, seen func(*Report)) (*Report, error) {
	r, root := &Report{Verified: map[string]int64{}}, file.Root()
	Expect(ctx, src.Size())
	schema, err := file.Schema()
	if source.Transient(err) {
		return nil, err
	}
	if damage := cmp.Or(err, Damage(file)); damage != nil {
		f := table.BadMetadata.At(0, damage)
		f.Uncounted = err != nil && !f.Code.Unread()
		r.add(root, f)
	}
	if src.Size() == 0 {
		r.add(root, table.Truncated.At(0, errors.New("the file has no bytes: Hive writes such files for empty buckets, but so does a job that fails")).As(table.Note))
	}
	if checker, ok := file.(table.Checker); ok && err == nil {
		var s sieve
		for o := range outcomes(ctx, checker, schema.Children, true) {
			if o.Err != nil {
				return r, o.Err
			}
			before := len(r.Findings)
			if r.take(root, o, &s); seen != nil && len(r.Findings) > before {
				seen(r.snapshot())
			}
			Advance(ctx, o.Bytes)
		}
	}
	return r, cmp.Or(r.noteStraddles(src, file), r.nameAccidents(src, root))
}

// noteStraddles finds the units that lie in more than one of a cluster's blocks.
func (r *Report) noteStraddles(src *source.Source, file table.File) error {
	if _, apart := file.(table.ColumnStore); !apart || src.BlockSize <= 0 {
		return nil
	}
	for n, err := range file.Root().Children() {
		if err != nil {
			return err
		}
		start, unit := n.Span.Offset(), file.Format().Unit
		if edge := (start/src.BlockSize + 1) * src.BlockSize; n.Term == unit && edge < start+n.Span.Length() {
			f := table.Straddles.At(edge, fmt.Errorf("a block of %s ends inside this %s", text.Size(src.BlockSize), unit)).As(table.Note)
			f.Path = n.Path()
			r.add(file.Root(), f)
		}
	}
	return nil
}

// nameAccidents adds what may explain the errors.
func (r *Report) nameAccidents(src *source.Source, root *layout.Node) error {
	const justNow = time.Minute
	if r.Count(table.Error) == 0 {
		return nil
	}
	zeros, err := src.ZerosFrom(0, src.Size())
	if src.Size()-zeros >= table.FewestZeros && err == nil && !r.has(table.ZeroTail) {
		r.add(root, table.ZeroTail.At(zeros, fmt.Errorf("the last %s are all zeros", text.Size(src.Size()-zeros))))
	}
	if !r.has(table.Truncated) {
		return err
	}
	var sign string
	switch name := strings.ToLower(src.Name); {
	case src.Changed():
		sign = "it has changed since it was opened"
	case slices.ContainsFunc([]string{"_copying_", ".inprogress", ".part", ".tmp", "_temporary", ".crdownload"}, func(mark string) bool {
		return strings.HasSuffix(name, mark) || strings.Contains(name, mark+"/")
	}):
		sign = "writers give unfinished files such a name"
	case time.Since(src.Modified()) < justNow:
		sign = "it was written to within the last minute"
	default:
		return err
	}
	r.add(root, table.StillWriting.At(src.Size(), errors.New("the file may still be being written: "+sign)).As(table.Note))
	return err
}
