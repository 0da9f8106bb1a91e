package cli

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"strata/decoders/specimen"
	"strata/internal/table"
	"strata/internal/text"
	"strata/ui"
	"strata/views"
)

const everyEncoding = "all"

func (a *app) encodeCommand() *cobra.Command {
	var options specimen.Options
	var decode string
	cmd := &cobra.Command{
		Use:   "encode [ENCODING [VALUE...]]",
		Short: "Encode values and explain each bit",
		Long: `Encodes values, and explains the bytes by running the real decoder over them. "all" sets the encodings
side by side. With no values it reads them from a pipe or, on a terminal, opens a playground.

Values are numbers, words or JSON records. 7*3 is 7 7 7, and 1..4 is 1 2 3 4.
Integers are unsigned unless one is negative or --signed is given.

Encodings: ` + strings.Join(specimen.Names(), ", "),
		Example: `  strata encode
  strata encode bit-packing 0..7
  strata encode all Oslo Lima Oslo Oslo
  strata encode orc-rle2 --decode '0a 27 10'
  strata encode dremel '{"tags": ["new", "gift"]}' '{"tags": []}'`,
		ValidArgs: append(specimen.Names(), everyEncoding),
	}
	cmd.Flags().StringVar(&decode, "decode", "", "explain these bytes, in `hex`, instead")
	cmd.Flags().BoolVar(&options.Signed, "signed", false, "take integers as signed")
	width := countFlag(cmd, "width", "the bits of each number, for "+strings.Join(specimen.Packed, " and ")+" (default: what the largest needs)")
	count := countFlag(cmd, "count", "with --decode, how many packed numbers there are (default: all that the bytes hold)")
	as := choiceFlag(cmd, "type", "what the values are", append([]string{"auto"}, specimen.Types...)...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Width, options.Count = int(max(width.n, 0)), int(max(count.n, 0)); as.index > 0 {
			options.Type = as.String()
		}
		if width.n == 0 || width.n > 0 && len(args) > 0 && args[0] != everyEncoding && !slices.Contains(specimen.Packed, args[0]) {
			return fmt.Errorf("--width is for %s, and starts at 1", strings.Join(specimen.Packed, " and "))
		}
		return table.Guard(func() error {
			if cmd.Flags().Changed("decode") {
				return a.decode(args, decode, options)
			}
			return a.encode(args, options)
		})
	}
	return cmd
}

// negativeMark goes before a negative number among the arguments, which would otherwise pass for a flag.
const negativeMark = "\x00"

func markNegatives(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		isValue := i == 0 || !slices.Contains([]string{"--width", "--count", "--decode", "--type"}, args[i-1])
		if isValue && len(arg) > 1 && arg[0] == '-' && (strings.IndexByte("0123456789.", arg[1]) >= 0 || strings.HasPrefix(strings.ToLower(arg), "-inf")) {
			args[i] = negativeMark + arg
		}
	}
	return args
}

func encodeLine(options specimen.Options) func(string) ([]*table.Specimen, error) {
	return func(line string) ([]*table.Specimen, error) { return specimen.All(specimen.Words(line), options) }
}

func (a *app) encode(args []string, options specimen.Options) error {
	name, words := everyEncoding, []string(nil)
	if len(args) > 0 {
		name = strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(args[0], negativeMark), "_", "-"))
	}
	if name != everyEncoding && !slices.Contains(specimen.Names(), name) {
		return specimen.UnknownEncoding(name)
	}
	for _, word := range args[min(len(args), 1):] {
		words = append(words, strings.TrimPrefix(word, negativeMark))
	}
	if typing := term.IsTerminal(os.Stdin.Fd()); words == nil && typing && a.out.terminal && !a.json {
		return explore(ui.Options{Encode: encodeLine(options), Playground: name})
	} else if words == nil && !typing {
		const most = 8 * specimen.Most
		piped, err := io.ReadAll(io.LimitReader(os.Stdin, most+1))
		if err != nil || len(piped) > most {
			return cmp.Or(err, fmt.Errorf("the input passes the limit of %s", text.Count(most, "byte")))
		}
		words = specimen.Words(string(piped))
	}
	if words == nil {
		return errors.New("which values? Usage: strata encode ENCODING VALUE... (see strata encode --help)")
	}
	if name == everyEncoding {
		return a.encodeAll(words, options)
	}
	s, err := specimen.Encode(name, words, options)
	if err != nil {
		return err
	}
	return a.printSpecimen(s)
}

func (a *app) decode(args []string, digits string, options specimen.Options) error {
	if len(args) == 0 || args[0] == everyEncoding {
		return errors.New("which encoding? Usage: strata encode ENCODING --decode HEX")
	}
	// Bytes that were typed without quotes arrive as further arguments.
	typed := digits + strings.Join(args[1:], "")
	digits = strings.ToLower(typed)
	data, err := hex.DecodeString(strings.NewReplacer("0x", "", " ", "", ",", "", ":", "", "\n", "", "[", "", "]", "").Replace(digits))
	if err != nil && args[0] == "rle" {
		data, err = []byte(typed), nil // as it is printed
	}
	if err != nil || len(data) == 0 {
		return fmt.Errorf("--decode takes two hex digits for each byte, such as '0a 27 10', and not %q", text.Brief(digits, 40))
	}
	s, err := specimen.Decode(args[0], data, options)
	if errors.As(err, new(specimen.BadBytes)) {
		return fileError{err}
	} else if err != nil {
		return err
	}
	return a.printSpecimen(s)
}

func (a *app) encodeAll(words []string, options specimen.Options) error {
	all, err := specimen.All(words, options)
	if err != nil {
		return err
	}
	if a.json {
		return a.out.text(object{}.raw("encodings", array(all, func(s *table.Specimen) string { return specimenJSON(s).String() })).String())
	}
	return a.out.lines(a.specimenTable(all)...)
}

func (a *app) specimenTable(all []*table.Specimen) []views.Line {
	const barWidth = 24
	all = slices.DeleteFunc(slices.Clone(all), func(s *table.Specimen) bool { return s.Err != nil })
	rows := append([][]views.Line{views.Headings(a.out.theme, "encoding", "size", "", "than plain")}, views.SpecimenRows(a.out.theme, all, barWidth)...)
	return views.Grid(views.SpecimenLayout, rows, a.out.width)
}

func (a *app) printSpecimen(s *table.Specimen) error {
	const mostShown = 200
	if !a.json {
		return a.out.lines(views.Specimen(a.out.theme, s, cmp.Or(a.out.width, proseWidth), mostShown, false)...)
	}
	o := specimenJSON(s).raw("values", array(s.Values, func(value string) string { return value })).
		raw("steps", array(s.Steps, func(step table.SpecimenStep) string {
			return object{}.span(step.Node, step.Node.Path()).text("says", strings.Join(step.Figure.Sentences, " ")).String()
		}))
	return a.out.text(o.raw("truncated", strconv.FormatBool(s.Truncated)).String())
}

func specimenJSON(s *table.Specimen) object {
	o := object{}.text("encoding", s.Encoding)
	if s.Err != nil {
		return o.text("unsuited", s.Err.Error())
	}
	if o = o.text("hex", hex.EncodeToString(s.Bytes)); s.Encoding == "rle" {
		o = o.text("text", string(s.Bytes))
	}
	return o.int("bytes", int64(len(s.Bytes))).int("plain_bytes", int64(s.Plain)).text("type", s.Type)
}
