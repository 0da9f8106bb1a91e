package blocks

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Salvager is a Codec that can tell how many rows lie wholly before the cut in a block.
type Salvager interface {
	RowsBeforeCut(fetch Fetcher, offset int64) (int, error)
}

// Watcher is a Reader that can tell of values which its schema turns into null, or changes.
type Watcher interface {
	Watch(func(code table.Code, field *table.Field, value []byte))
}

// Damage implements table.Damaged.
func (f *File) Damage() error { return f.Header.Damage }

// Check implements table.Checker. Where a block cannot even be measured, the numbers of the rows after it leave its own out.
func (f *File) Check(fields []*table.Field, prove bool) iter.Seq[table.Task] {
	return func(yield func(table.Task) bool) {
		if f.Unreadable != nil {
			yield(func(o *table.Outcome) {
				finding := table.NotSupported.At(0, f.Unreadable)
				finding.Uncounted = true
				o.Add(finding)
			})
			return
		}
		_, wanted := f.want(fields)
		zeros, err := f.source.ZerosFrom(f.End, f.source.Size())
		if err != nil {
			yield(func(o *table.Outcome) { o.Err = err })
			return
		}
		for w, row := f.newWalker(f.End), int64(0); w.next < f.source.Size(); {
			k := &stretch{File: &File{shared: f.shared, end: f.end, from: w.next}, first: row, zeros: zeros, wanted: wanted, prove: prove}
			err := k.gather(w)
			if row += k.rows; !yield(func(o *table.Outcome) { o.Err = err; k.check(o) }) || err != nil {
				return
			}
		}
	}
}

// stretch is consecutive blocks, as a file of their own, and any damage that ends them.
type stretch struct {
	*File
	first, rows int64
	blocks      []Block
	damage      *table.Finding
	bytes       int64
	// zeros is where the run of zeros starts that ends the file.
	zeros  int64
	wanted []bool
	prove  bool
}

func (k *stretch) gather(w *walker) (err error) {
	const stretchBytes = 1 << 20
	for w.next < k.source.Size() && w.next-k.from < stretchBytes && k.damage == nil {
		offset := w.next
		b, scanErr := w.scan(w.fetch, offset)
		if source.Transient(scanErr) {
			return scanErr
		} else if scanErr != nil {
			if b, err = k.passDamage(w, scanErr); err != nil {
				return err
			}
		}
		k.blocks, k.rows, w.next = append(k.blocks, b), k.rows+int64(b.Rows), b.End
	}
	k.bytes = w.next - k.from
	return nil
}

// passDamage returns a block that reaches to the next marker, and has whatever rows can be saved.
func (k *stretch) passDamage(w *walker, damage error) (b Block, err error) {
	b.Offset = w.next
	if b.End, err = k.resync(b.Offset + 1); err != nil {
		return b, err
	}
	start, err1 := k.source.Bytes(0, min(4, k.source.Size()))
	here, err2 := k.source.Bytes(b.Offset, min(4, k.source.Size()-b.Offset))
	salvager, saves := k.Codec.(Salvager)
	switch {
	case bytes.Equal(start, here) && b.Offset > 0:
		damage = table.Concatenated.Errorf("a second header starts here: two %s files have been joined", k.Header.Format.Name)
	case errors.Is(damage, ErrCut) && b.End < k.source.Size():
		damage = table.BadHeader.Errorf("the block claims more bytes than the file has")
	case errors.Is(damage, ErrCut) && saves:
		b.Cut, k.last = true, &b
		b.Rows, err = salvager.RowsBeforeCut(w.fetch, b.Offset)
	}
	finding := table.BadHeader.At(b.Offset, damage)
	finding.Uncounted, finding.Message = true, fmt.Sprintf("%s; reading goes on at the next marker, %s later", finding.Message, text.Size(b.End-b.Offset))
	if b.Rows > 0 || b.End == k.source.Size() {
		finding.Message = damage.Error()
	}
	k.damage = &finding
	return b, cmp.Or(err, err1, err2)
}

func (k *stretch) check(o *table.Outcome) {
	w, reused := o.Scratch.(*worker)
	if !reused {
		w = k.newWorker(k.wanted)
	}
	o.Scratch, o.Bytes = w, k.bytes
	o.Spans = []table.RowSpan{{First: k.first, Count: k.rows, File: k.File, Origin: k.first}}
	fetch, rows := w.fetcher(k.source, k.from+k.bytes), layout.Rows{First: k.first}
	var oddities table.Oddities
	if watcher, ok := w.reader.(Watcher); ok && k.prove {
		watcher.Watch(oddities.Note)
	}
	for _, b := range k.blocks {
		if rows = (layout.Rows{First: rows.First + rows.Count, Count: int64(b.Rows)}); b.Quirk != "" {
			o.Add(table.WriterQuirk.At(b.Offset, errors.New(b.Quirk)).As(table.Warning))
		}
		if b.Rows == 0 {
			continue
		}
		oddities.Place = func(f *table.Finding) { f.Offset, f.Rows = b.Offset, rows }
		if err := k.checkBlock(o, w, fetch, b, rows); o.Failed(err) {
			o.Add(table.BadValues.At(b.Offset, err).Losing(rows))
		} else if b.End > k.zeros && k.source.Size()-k.zeros >= table.FewestZeros && !k.Checksummed {
			o.Add(k.zeroed(b, rows))
		} else if !b.Cut {
			k.count(o, b)
		}
	}
	if o.Findings = append(o.Findings, oddities.Findings...); k.damage != nil {
		o.Add(*k.damage)
	}
}

// zeroed judges a block that decodes, though its end lies in the zeros that end the file.
func (k *stretch) zeroed(b Block, rows layout.Rows) table.Finding {
	if b.End < k.source.Size() {
		return table.ZeroTail.At(k.zeros, errors.New("the zeros that end the file start inside this block")).Losing(rows)
	}
	finding := table.ZeroTail.At(k.zeros, fmt.Errorf("the last %s are all zeros: either the values are, or they were never written", text.Size(b.End-k.zeros)))
	finding.Rows = rows
	return finding.As(table.Warning)
}

func (k *stretch) count(o *table.Outcome, b Block) {
	if o.Verify(k.Header.Format.Unit, 1); b.Synced {
		o.Verify("sync marker", 1)
	}
	if k.Checksummed {
		o.Verify("checksummed "+k.Header.Format.Unit, 1)
	} else {
		o.Skip("no checksum is sure to cover the values, so a changed one may go unnoticed")
	}
}

func (k *stretch) checkBlock(o *table.Outcome, w *worker, fetch Fetcher, b Block, rows layout.Rows) error {
	b.Through = !b.Cut
	schema, err := k.Header.Schema, w.reader.Open(fetch, b)
	for left, step := b.Rows, b.batchRows(k.Header.Schema); left > 0 && err == nil; left -= step {
		w.rows.Prepare(schema)
		if err = w.reader.Read(&w.rows, min(left, step)); err != nil || !k.prove {
			continue
		}
		for i, field := range schema.Children {
			if bad := badText(field, w.rows.Children[i]); bad != nil && field.Caveat == "" {
				finding := table.BadUTF8.At(b.Offset, table.NotText(bad))
				if finding.Column, finding.Rows = field.Name, rows; k.Header.Format.TakesSchema {
					finding.Severity = table.Warning // to Hadoop, text is any bytes
				}
				o.Add(finding)
			}
		}
	}
	if err != nil || b.Cut {
		return err
	}
	return w.reader.Finish()
}

func badText(field *table.Field, v *table.Vector) (bad []byte) {
	if field.Kind == table.String {
		return table.FirstBadText(v)
	}
	for i := 0; i < len(field.Children) && bad == nil; i++ {
		bad = badText(field.Children[i], v.Children[i])
	}
	return bad
}
