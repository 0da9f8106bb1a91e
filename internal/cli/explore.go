package cli

import (
	"github.com/spf13/cobra"

	"strata/internal/table"
)

func (a *app) exploreCommand() *cobra.Command {
	return &cobra.Command{Use: "strata FILE", Args: takesFile(0), RunE: a.withFile(func(_ *cobra.Command, file table.File, _ []string) error { return a.meta(file, false) })}
}
