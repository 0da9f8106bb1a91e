// Command release writes what a package has beside the binary into a folder: man pages, shell completions,
// and the licences of the libraries that are linked in.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra/doc"

	"strata/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: release FOLDER")
	}
	if err := errors.Join(writeManuals(os.Args[1]), writeLicences(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func writeManuals(folder string) error {
	man, completions := filepath.Join(folder, "man"), filepath.Join(folder, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Command()
	root.DisableAutoGenTag = true
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "strata", Manual: "strata manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "strata.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_strata")),
		root.GenFishCompletionFile(filepath.Join(completions, "strata.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "strata.ps1")),
	)
}

func writeLicences(folder string) error {
	var modules []string
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-f", "{{if .Standard}}Go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}", ".")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system), os.Stderr
		listed, err := list.Output()
		if err != nil {
			return err
		}
		modules = append(modules, strings.Split(strings.TrimSpace(string(listed)), "\n")...)
	}
	var all strings.Builder
	isLicence := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
	for _, module := range slices.Compact(slices.Sorted(slices.Values(modules))) {
		name, dir, _ := strings.Cut(module, " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil && isLicence.MatchString(entry.Name()) {
				fmt.Fprintf(&all, "==== %s: %s\n\n%s\n", name, entry.Name(), text)
			}
		}
	}
	return os.WriteFile(filepath.Join(folder, "LIBRARIES"), []byte(all.String()), 0o644)
}
