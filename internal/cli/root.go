// Package cli is the command line: flags in, text or JSON out. Each command has a file.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"strata/decoders"
	"strata/internal/source"
	"strata/internal/store"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// Exit statuses.
const (
	exitDone    = 0
	exitBadFile = 1
	exitBadCall = 2
)

// app is what the commands share.
type app struct {
	out      *output
	json     bool
	io       bool
	options  decoders.Options
	sibling  string
	keyFiles []string
	stores   store.Stores
	usage    source.Usage
	// source is the file that was opened last.
	source *source.Source
}

// fileError is something wrong with a file's contents. Any other error is the caller's.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// usageError is a request that this file cannot meet, such as a column that it lacks.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command line and returns the exit status.
func Main(args []string) int {
	calmCollector()
	secrets = keysAmong(args)
	a := &app{out: newOutput(os.Stdout)}
	root := a.exploreCommand()
	root.SilenceErrors, root.SilenceUsage = true, true
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print JSON instead of text")
	flags.BoolVar(&a.io, "io", false, "end by saying on standard error how much was read")
	flags.StringVar(&a.options.Format, "input-format", "", "read the file as this `format`: "+strings.Join(decoders.Formats(), ", "))
	flags.StringVar(&a.sibling, "schema-from", "", "a sound `file` of the same table, whose schema stands in for a lost footer or header")
	flags.StringVar(&a.stores.Endpoint, "endpoint", "", "the `URL` of the S3, GCS or Azure service, such as a compatible one")
	flags.StringVar(&a.stores.Profile, "profile", "", "the AWS profile of this `name`")
	flags.BoolVar(&a.stores.Anonymous, "anonymous", false, "send no credentials to S3, GCS or Azure, and look for none")
	a.addKeyFlags(flags)
	hive := &a.options.Hive
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if a.sibling == "" {
			return nil
		}
		if a.options.Sibling, _, err = a.openSource(cmd.Context(), a.sibling); err != nil {
			return fmt.Errorf("--schema-from %s: %w", source.Shown(a.sibling), err)
		}
		return nil
	}
	flags.StringVar(&hive.Schema, "schema", "", "Hive `columns` such as 'id int, tags array<string>', or @FILE with a CREATE TABLE, for a file that has no schema")
	flags.StringVar(&hive.SerDe, "serde", "", "how Hive wrote the values: `text|lazybinary`")
	flags.StringVar(&hive.Delimiter, "delimiter", "", "the `byte` between fields, such as '|' or '\\t' (default: inferred, or Hive's \\001)")
	flags.StringVar(&hive.Escape, "escape", "", "the `byte` of ESCAPED BY")
	flags.Var(optionalText{&hive.Null}, "null", "the text that stands for null (default \\N)")
	flags.StringVar(&a.options.Text.Quote, "quote", "", "the `byte` that quotes a field of CSV, or none")
	flags.StringVar(&a.options.Text.Header, "header", "", "whether the first row of delimited text holds names: `yes|no`")
	flags.StringVar(&a.options.Text.Encoding, "encoding", "", "the `charset` of text that is not UTF-8 and has no byte order mark, such as windows-1252")
	root.AddCommand(a.metaCommand(), a.schemaCommand(), a.treeCommand(), a.hexCommand(), a.catCommand(), a.locateCommand(), a.statsCommand(),
		a.checkCommand(), a.planCommand(), a.sizesCommand(), a.diffCommand(), a.encodeCommand(), a.learnCommand())
	if cmd, _, _ := root.Find(args); cmd.Name() == "encode" {
		args = markNegatives(args)
	}
	root.SetArgs(args)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", withoutKeyValue(err), cmd.CommandPath())
	})

	err := root.Execute()
	if flushErr := a.out.Flush(); flushErr != nil {
		err = fmt.Errorf("cannot write the output: %w", flushErr)
	}
	if err != nil && !errors.Is(err, errReported) {
		say("%v", err)
		for _, line := range views.Mistake(&theme.Theme{}, err) {
			fmt.Fprintln(os.Stderr, " ", line)
		}
	}
	if a.io {
		fmt.Fprintf(os.Stderr, "io: %d bytes in %d reads\n", a.usage.Bytes.Load(), a.usage.Reads.Load())
	}
	switch {
	case err == nil:
		return exitDone
	case errors.As(err, new(fileError)):
		return exitBadFile
	}
	return exitBadCall
}

// say prints one line on standard error.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "strata:", text.Safe(source.Redact(hideKeys(fmt.Sprintf(format, args...)))))
}

// takesFile checks for a FILE and at most extra more arguments.
func takesFile(extra int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return fmt.Errorf("which file? Usage: %s", cmd.UseLine())
		case len(args) > 1+extra:
			return fmt.Errorf("unexpected argument %q. Usage: %s", args[1+extra], cmd.UseLine())
		}
		return nil
	}
}

func takesFiles(cmd *cobra.Command, args []string) error { return takesFile(len(args))(cmd, args) }
