package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"strata/decoders"
	"strata/internal/learn"
	"strata/internal/table"
	"strata/ui"
)

func (a *app) addCompletions(root *cobra.Command) {
	// Registering fails only for a flag that the command lacks.
	for flag, words := range map[string][]string{"input-format": decoders.Formats(), "serde": {"text", "lazybinary"}, "header": {"yes", "no"}} {
		_ = root.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
	_ = root.RegisterFlagCompletionFunc("at", a.fromFile(nodePaths))
	for _, cmd := range root.Commands() {
		for _, flag := range []string{"columns", "column", "where"} {
			if cmd.Flags().Lookup(flag) != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag, a.fromFile(columnNames))
			}
		}
		switch cmd.Name() {
		case "tree", "hex":
			cmd.ValidArgsFunction = a.fromFile(nodePaths)
		case "learn":
			cmd.ValidArgsFunction = tourTopics
		}
	}
}

// fromFile completes from the file that has been named. Only one at hand is opened: tab should not wait for a network or a pipe.
func (a *app) fromFile(list func(file table.File, typed string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (words []string, _ cobra.ShellCompDirective) {
		if len(args) == 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() || strings.HasPrefix(args[0], learn.SamplePrefix) {
			if document, err := a.openDocument(cmd.Context(), args[0], ui.Given{}); err == nil {
				defer document.Source.Close()
				words = list(document.File, typed)
			}
		}
		// A file's names are not to be trusted to a shell.
		return slices.DeleteFunc(words, func(word string) bool {
			return !strings.HasPrefix(word, typed) || strings.ContainsFunc(word[len(typed):], func(r rune) bool {
				return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./@", r)
			})
		}), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

// columnNames completes the last name of a list or a predicate.
func columnNames(file table.File, typed string) (names []string) {
	var add func(path string, field *table.Field)
	add = func(path string, field *table.Field) {
		for _, child := range field.Children {
			if field.Kind == table.List {
				add(path, child)
			} else if names = append(names, path+child.Name); strings.HasPrefix(typed, path+child.Name) {
				add(path+child.Name+".", child)
			}
		}
	}
	if schema, err := file.Schema(); err == nil {
		add(typed[:strings.LastIndexAny(typed, ", (")+1], schema)
	}
	return names
}

func nodePaths(file table.File, typed string) []string {
	const most = 500
	return file.Root().Complete(context.Background(), typed, most)
}

func tourTopics(*cobra.Command, []string, string) (topics []string, _ cobra.ShellCompDirective) {
	for _, script := range learn.Scripts() {
		topics = append(topics, cobra.CompletionWithDesc(script.Topic, script.Title))
	}
	return topics, cobra.ShellCompDirectiveDefault
}
