package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"strata/decoders"
	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/learn"
	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/store"
	"strata/internal/table"
	"strata/layout"
	"strata/ui"
)

// fileCommand gets the open file and the other arguments, and tableCommand many files.
type (
	fileCommand  func(cmd *cobra.Command, file table.File, args []string) error
	tableCommand func(ctx context.Context, t *dataset.Table) error
	runner       = func(*cobra.Command, []string) error
)

// withFile makes a command's RunE. A file that had to be rebuilt is still damaged, and the command ends by saying so.
func (a *app) withFile(run fileCommand) runner {
	return a.withDamagedFile(func(cmd *cobra.Command, file table.File, args []string) error {
		err := run(cmd, file, args)
		if fault, placed := errors.AsType[*layout.Fault](err); placed && a.sibling == "" && !errors.Is(err, errors.ErrUnsupported) {
			if _, lost := file.Schema(); lost != nil && table.BadMetadata.At(0, fault).Code != table.Concatenated {
				return fmt.Errorf("%w; --schema-from takes the schema of a sound sibling", err)
			}
		}
		return cmp.Or(err, analysis.Damage(file))
	})
}

// withDamagedFile is withFile for a command that tells of damage itself.
func (a *app) withDamagedFile(run fileCommand) runner {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := showProgress(cmd.Context(), "opening")
		document, err := a.openDocument(ctx, args[0], ui.Given{})
		if stop(); err == nil {
			a.source = document.Source
			defer a.source.Close()
			err = table.Guard(func() error { return run(cmd, document.File, args[1:]) })
		}
		return blame(cmp.Or(map[string]string{"-": source.StandardInput}[args[0]], source.Shown(args[0])), err)
	}
}

// orTable lets a command take a folder, a glob or several files as well.
func (a *app) orTable(one runner, many tableCommand) runner {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			err := one(cmd, args)
			if !errors.Is(err, store.ErrFolder) && (!errors.As(err, new(openError)) || !dataset.IsPattern(args[0])) {
				return err
			}
		}
		t, err := dataset.Find(cmd.Context(), &a.stores, args, a.openFile)
		if err != nil {
			return err
		}
		err = table.Guard(func() error { return many(cmd.Context(), t) })
		_ = a.out.Flush() // Main reports a failure
		// A file that cannot be opened outweighs one that is damaged.
		var outcome error
		for _, m := range t.Failed() {
			if say("%s: %v", m.Name, m.Err); isCallers(m.Err) {
				outcome = errReported
			}
			outcome = cmp.Or[error](outcome, fileError{errReported})
		}
		if errors.Is(err, errReported) {
			return cmp.Or(outcome, blame(t.Name, err))
		}
		return cmp.Or(blame(t.Name, err), outcome)
	}
}

// openError is a failure to get at a file at all.
type openError struct{ error }

func (e openError) Unwrap() error { return e.error }

// blame names the file that an error is about, and marks the error if it lies in the file.
func blame(name string, err error) error {
	if err == nil {
		return nil
	}
	if err = fmt.Errorf("%s: %w", name, err); isCallers(err) {
		return err
	}
	return fileError{err}
}

func isCallers(err error) bool {
	return source.Transient(err) || decoders.IsMisuse(err) || errors.As(err, new(usageError)) || errors.As(err, new(openError)) ||
		errors.As(err, new(analysis.OutOfRange)) || errors.As(err, new(*layout.NoSuchNode)) || errors.As(err, new(*table.UnknownColumn)) ||
		errors.As(err, new(*predicate.Error))
}

// openSource opens a location, or a built-in sample, which may bring a schema.
func (a *app) openSource(ctx context.Context, location string) (src *source.Source, schema string, err error) {
	if src, schema = learn.OpenSample(location); src == nil {
		src, err = a.stores.Open(ctx, location, func(done, total int64) {
			analysis.Expect(ctx, total)
			analysis.Advance(ctx, done)
		})
	}
	if errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(location, learn.SamplePrefix) {
		err = errors.New("no such sample; strata learn --list names them")
	}
	if err != nil {
		return nil, "", openError{err}
	}
	src.CountIn(&a.usage)
	return src, schema, nil
}

func (a *app) openDocument(ctx context.Context, location string, given ui.Given) (document ui.Document, err error) {
	options, schema := a.options, ""
	if options.Keys, err = options.Keys.WithLines(given.Keys); err != nil {
		return document, err
	} else if given.AADPrefix != "" {
		options.Keys.AADPrefix = &given.AADPrefix
	}
	if document.Source, schema, err = a.openSource(ctx, location); err != nil {
		return document, err
	}
	options.Hive.Schema, options.Hive.SerDe = cmp.Or(given.Schema, options.Hive.Schema, schema), cmp.Or(given.SerDe, options.Hive.SerDe)
	err = table.Guard(func() (err error) {
		document.File, err = decoders.Open(document.Source, options)
		return err
	})
	if err != nil {
		_ = document.Source.Close() // it was only read
	}
	return document, err
}

func (a *app) openFile(ctx context.Context, location string) (*source.Source, table.File, error) {
	document, err := a.openDocument(ctx, location, ui.Given{})
	return document.Source, document.File, err
}
