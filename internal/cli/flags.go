package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"strata/internal/text"
)

// choice is a flag that takes one of a few words.
type choice struct {
	words []string
	index int
}

func choiceFlag(cmd *cobra.Command, name, usage string, words ...string) *choice {
	c := &choice{words: words}
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // fails only for a flag that is missing
	return c
}

func (c *choice) String() string { return c.words[c.index] }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	for i := range c.words {
		if strings.EqualFold(c.words[i], word) {
			c.index = i
			return nil
		}
	}
	return fmt.Errorf("want one of %s", strings.Join(c.words, ", "))
}

// count is a flag that takes a number that is not negative. It is -1 until it is set, and for "all".
type count struct {
	n        int64
	allowAll bool
}

func countFlag(cmd *cobra.Command, name, usage string) *count {
	c := &count{n: -1}
	cmd.Flags().Var(c, name, usage)
	return c
}

func (c *count) Type() string { return "N" }

func (c *count) String() string {
	if c.n < 0 {
		return ""
	}
	return fmt.Sprint(c.n)
}

func (c *count) Set(word string) (err error) {
	if c.allowAll && word == "all" {
		c.n = -1
		return nil
	}
	c.n, err = text.ParseNumber(word)
	return err
}

// optionalText is a flag for which the empty string differs from not being given.
type optionalText struct{ text **string }

func (o optionalText) Type() string { return "text" }

func (o optionalText) String() string {
	if *o.text == nil {
		return ""
	}
	return **o.text
}

func (o optionalText) Set(text string) error {
	*o.text = &text
	return nil
}
