package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"strata/internal/table"
)

func (a *app) addKeyFlags(flags *pflag.FlagSet) {
	keys := &a.options.Keys
	flags.Func("key", "a key for an encrypted file, as `NAME=BASE64`; NAME is a column, the key's metadata, or footer", func(line string) (err error) {
		*keys, err = keys.With(line)
		return err
	})
	flags.Func("key-file", "a `file` with a line of NAME=BASE64 for each key", func(path string) error {
		lines, err := os.ReadFile(path)
		if a.keyFiles = append(a.keyFiles, path); err == nil {
			*keys, err = keys.WithLines(string(lines))
		}
		return err
	})
	flags.Var(optionalText{&keys.AADPrefix}, "aad-prefix", "the name that an encrypted file was bound to, if it does not store that")
}

// withoutKeyValue rewords the library's error for a bad --key or --key-file, which quotes the value.
func withoutKeyValue(err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok || !strings.HasPrefix(invalid.GetFlag().Name, "key") {
		return err
	}
	err = invalid.Unwrap()
	if opening, ok := errors.AsType[*fs.PathError](err); ok {
		err = opening.Err
	}
	return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, err)
}

// secrets are kept out of messages, even where a slip has made one a file's name.
var secrets []string

// keysAmong finds what looks like a key in a command line that means to give some.
func keysAmong(args []string) (keys []string) {
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--key") || strings.HasPrefix(arg, "-key") }) {
		return nil
	}
	for _, word := range strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool { return strings.ContainsRune("=,: ", r) }) {
		if _, err := (table.Keys{}).With("name=" + word); err != nil {
			continue
		} else if _, err := os.Stat(word); err != nil { // a file's name may look like one
			keys = append(keys, word)
		}
	}
	return keys
}

func hideKeys(message string) string {
	for _, key := range secrets {
		message = strings.ReplaceAll(message, key, "…")
	}
	return message
}
