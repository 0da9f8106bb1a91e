package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"strata/decoders"
	"strata/internal/source"
)

// version is set by a release's build.
var version string

// commit names a build from a clone.
func commit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("unreleased, at %.12s", setting.Value)
			}
		}
	}
	return "unreleased"
}

// Command returns the tree of commands, for making manuals and completions of.
func Command() *cobra.Command { return (&app{out: newOutput(os.Stdout)}).command() }

func (a *app) command() *cobra.Command {
	root := a.exploreCommand()
	root.Version = cmp.Or(version, commit())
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
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", withoutKeyValue(err), cmd.CommandPath())
	})
	a.addCompletions(root)
	return root
}
