package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/learn"
	"strata/internal/source"
	"strata/internal/store"
	"strata/internal/table"
	"strata/ui"
)

func (a *app) exploreCommand() *cobra.Command {
	var at string
	cmd := &cobra.Command{
		Use:   "strata [FILE|FOLDER]",
		Short: "Explore data files down to the bit",
		Long: `strata explores data files down to the bit. Given a file, it opens the explorer; given a folder
or nothing, a list of files. When its output is not a terminal, it prints what "strata meta" does.`,
		Example: `  strata orders.parquet                  explore; press ? for the keys
  strata orders.parquet --at /footer     start at a node
  strata learn                           guided tours of built-in samples
  strata meta orders.parquet             what is this file?
  strata cat orders.parquet --limit 5    its first rows
  strata locate orders.parquet --row 5 --column status`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 {
				return nil
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("no command %q; did you mean %q?", args[0], near[0])
			}
			return takesFile(0)(cmd, args)
		},
		SuggestionsMinimumDistance: 2,
	}
	cmd.Flags().StringVar(&at, "at", "", "start in the Layout tab, at this `path`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, interactive := ui.Options{Open: a.openDocument, List: a.stores.List, At: at, Folder: "."}, a.out.terminal && !a.json
		cmd.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && flag.Name != "io" && !strings.HasPrefix(flag.Name, "key") {
				options.Flags = append(options.Flags, "--"+flag.Name+"="+source.Shown(flag.Value.String()))
			}
		})
		for _, path := range a.keyFiles {
			options.Flags = append(options.Flags, "--key-file="+path)
		}
		if len(args) == 0 && !interactive {
			return cmd.Help()
		}
		if len(args) > 0 {
			options.Folder = args[0]
		}
		if interactive && (len(args) == 0 || options.Folder == learn.SamplePrefix) {
			return explore(options)
		}
		one := a.withDamagedFile(func(_ *cobra.Command, file table.File, _ []string) error {
			if options.Document = (&ui.Document{Source: a.source, File: file}); !interactive {
				return cmp.Or(a.meta(file, false), analysis.Damage(file))
			}
			return explore(options)
		})
		if !interactive {
			return a.orTable(one, func(ctx context.Context, t *dataset.Table) error { return a.metaTable(ctx, t, false) })(cmd, args)
		}
		if err := one(cmd, args); !errors.Is(err, store.ErrFolder) {
			return err
		}
		return explore(options)
	}
	return cmd
}

func explore(options ui.Options) error { return ui.Run(ui.New(options)) }
