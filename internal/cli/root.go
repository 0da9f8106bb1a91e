// Package cli is the command line: flags in, text or JSON out. Each command has a file.
package cli

import (
	"errors"
	"fmt"
	"os"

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
	root := a.command()
	if cmd, _, _ := root.Find(args); cmd.Name() == "encode" {
		args = markNegatives(args)
	}
	root.SetArgs(args)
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
