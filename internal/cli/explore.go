package cli

import (
	"github.com/spf13/cobra"

	"strata/internal/table"
	"strata/ui"
)

func (a *app) exploreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "strata FILE",
		Short: "Explore data files down to the bit",
		Long: `strata explores data files down to the bit. Given just a file, it opens the explorer;
when its output is not a terminal, it prints what "strata meta" does.`,
		Example: `  strata orders.parquet                  explore; press ? for the keys
  strata meta orders.parquet             what is this file?
  strata cat orders.parquet --limit 5    its first rows
  strata locate orders.parquet --row 5 --column status`,
		Args: takesFile(0),
		RunE: a.withFile(func(_ *cobra.Command, file table.File, _ []string) error {
			if !a.out.terminal || a.json {
				return a.meta(file, false)
			}
			return ui.Run(ui.New(ui.Document{Source: a.source, File: file}))
		}),
	}
}
