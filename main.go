// Command strata explores data files down to the bit.
package main

import (
	"os"

	"strata/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
