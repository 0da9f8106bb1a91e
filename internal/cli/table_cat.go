package cli

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/predicate"
	"strata/internal/table"
)

// catTable prints the rows of many files. Damage ends only its own file's.
func (c *cat) catTable(ctx context.Context, t *dataset.Table) error {
	if err := t.Refusal(); err != nil {
		return err
	}
	surveying, stop := showProgress(ctx, "reading the files' metadata")
	members, fields, err := t.Prepare(surveying, c.where, c.columns)
	if stop(); err != nil {
		return err
	}
	if t.SuspectHeaders() && c.options.Text.Header == "" {
		return usagef("the first lines of %s and %s have no name in common: give --header no if they are rows, or --header yes", t.Variants[0].Members[0].Name, t.Variants[1].Members[0].Name)
	}
	p, _ := predicate.Parse(c.where, t.Schema) // it has been parsed before, unless it is empty
	sayQueryCaveats(fields, p)
	export := c.export()
	if c.asTable() {
		grid := c.newGrid(fields)
		c.inTurn(ctx, t, members, func(ctx context.Context, file table.File, request table.Request) error {
			return grid.print(ctx, file, request, export.Binary)
		})
		return grid.finish()
	}
	if err := export.WriteHeader(c.out, fields); err != nil {
		return err
	}
	if c.skip.n > 0 || c.limit.n >= 0 || c.tail.n >= 0 {
		c.inTurn(ctx, t, members, func(ctx context.Context, file table.File, request table.Request) error {
			return export.WriteRows(ctx, c.out, file, request)
		})
		return nil
	}
	if !c.out.terminal {
		ctx, stop = showProgress(ctx, "printing")
		defer stop()
	}
	return dataset.Each(ctx, t, members, func(ctx context.Context, o dataset.Opened, send func([]byte) bool) error {
		return c.withRows(ctx, t, o, func(file table.File, fields []*table.Field) error {
			return export.WriteRows(ctx, sender(send), file, table.Request{Fields: fields, Count: -1})
		})
	}, func(piece []byte) error {
		_, err := c.out.Write(piece)
		return err
	})
}

type sender func([]byte) bool

func (s sender) Write(piece []byte) (int, error) {
	if !s(bytes.Clone(piece)) {
		return 0, io.ErrClosedPipe
	}
	return len(piece), nil
}

// withRows hands over the rows of a member that the flags ask for.
func (c *cat) withRows(ctx context.Context, t *dataset.Table, o dataset.Opened, use func(table.File, []*table.Field) error) error {
	err := c.pastDamage(ctx, o.File, o.Name+": ", func(file table.File) error {
		q, err := t.Ask(ctx, o, file, c.where, c.columns)
		if err != nil {
			return err
		}
		return use(q.Rows(ctx), q.Fields)
	})
	return cmp.Or(err, analysis.Damage(o.File))
}

// countRows counts what cat would print of a member, as far as any damage.
func (c *cat) countRows(ctx context.Context, t *dataset.Table, o dataset.Opened) (rows int64) {
	if c.where == "" && !c.skipCorrupt && o.Rows >= 0 {
		return o.Rows
	}
	quiet := *c
	quiet.quiet = true
	_ = quiet.withRows(ctx, t, o, func(file table.File, fields []*table.Field) error { // printing meets the error again
		if !c.skipCorrupt {
			fields = nil
		}
		return table.EachBatch(file, table.Request{Fields: fields, Count: -1}, func(batch *table.Batch) error {
			rows += int64(batch.Len)
			return ctx.Err()
		})
	})
	return rows
}

// inTurn applies --skip, --limit and --tail to the files' rows as one series.
func (c *cat) inTurn(ctx context.Context, t *dataset.Table, members []*dataset.Member, write func(context.Context, table.File, table.Request) error) {
	skip, left := max(c.skip.n, 0), c.limit.n
	if wanted, from := c.tail.n, len(members); wanted >= 0 {
		for ; from > 0 && wanted > 0; from-- {
			t.InTurn(ctx, members[from-1:from], func(o dataset.Opened) (bool, error) {
				wanted -= c.countRows(ctx, t, o)
				return false, nil
			})
		}
		members, skip = slices.Clone(members[from:]), max(-wanted, 0)
	}
	t.InTurn(ctx, members, func(o dataset.Opened) (more bool, err error) {
		if skip > 0 {
			if rows := c.countRows(ctx, t, o); rows <= skip {
				skip -= rows
				return true, nil
			}
		}
		var written analysis.Progress
		err = c.withRows(ctx, t, o, func(file table.File, fields []*table.Field) error {
			request := table.Request{Fields: fields, First: skip, Count: left}
			if skip > 0 && c.skipCorrupt && c.where == "" {
				file = analysis.Where(ctx, file, predicate.Always()) // it counts only the rows that are whole
			}
			return write(analysis.WithProgress(ctx, &written), file, request)
		})
		if skip = 0; left > 0 {
			left -= written.Done.Load()
		}
		return left != 0 && c.out.Flush() == nil, err
	})
}
