package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"strata/decoders/specimen"
	"strata/internal/learn"
	"strata/internal/table"
	"strata/internal/text"
	"strata/ui"
	"strata/views"
)

func (a *app) learnCommand() *cobra.Command {
	var list bool
	cmd := &cobra.Command{
		Use:   "learn [TOPIC|FILE]",
		Short: "Take a guided tour of how the formats work",
		Long: `Leads through built-in samples in the real explorer, a step at a time. FILE is a tour of your own.
Piped, a tour prints as a lesson in text. Any command opens the samples too, as sample:orders.parquet.`,
		Example: `  strata learn
  strata learn parquet
  strata learn nested > lesson.txt
  strata learn my-tour.md`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the tours and the samples")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options := ui.Options{Open: a.openDocument, Encode: encodeLine(specimen.Options{}), Scripts: learn.Scripts(), Tour: -1}
		interactive := a.out.terminal && !a.json
		if list || len(args) == 0 && !interactive {
			return a.listTours(options.Scripts)
		}
		if len(args) == 0 {
			return explore(options)
		}
		var err error
		if options.Scripts, options.Tour, err = findTour(options.Scripts, args[0]); err != nil {
			return err
		}
		// A mistake in a tour is told here, where it stays on the screen.
		tour, err := a.loadTour(cmd.Context(), options.Scripts[options.Tour])
		if err != nil {
			return err
		}
		if interactive {
			return explore(options)
		}
		return table.Guard(func() error { return a.printLesson(cmd.Context(), tour) })
	}
	return cmd
}

// findTour takes a topic, a tour's number or a file, which it adds to the scripts.
func findTour(scripts []learn.Script, name string) ([]learn.Script, int, error) {
	const longest = 1 << 20
	var topics []string
	for i, s := range scripts {
		if topics = append(topics, s.Topic); strings.EqualFold(s.Topic, name) || strconv.Itoa(i+1) == name {
			return scripts, i, nil
		}
	}
	file, err := os.Open(name)
	if near, found := text.Nearest(name, topics); os.IsNotExist(err) && found {
		return nil, 0, fmt.Errorf("no tour or file %q; did you mean %q?", name, near)
	} else if os.IsNotExist(err) {
		return nil, 0, fmt.Errorf("no tour or file %q; the tours are %s", name, strings.Join(topics, ", "))
	} else if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, longest+1))
	if len(content) > longest {
		err = fmt.Errorf("%s passes the limit of %s for a tour; to explore a data file, leave out \"learn\"", name, text.Size(longest))
	}
	return append(scripts, learn.NewScript(name, filepath.Dir(name), string(content))), len(scripts), err
}

func (a *app) loadTour(ctx context.Context, script learn.Script) (tour *learn.Tour, err error) {
	err = table.Guard(func() error {
		tour, err = script.Load(ctx, learn.Tools{Encode: encodeLine(specimen.Options{}), Open: a.openFile})
		return err
	})
	return tour, err
}

func (a *app) listTours(scripts []learn.Script) error {
	samples := learn.Samples()
	if a.json {
		return a.out.text(object{}.raw("tours", array(scripts, func(s learn.Script) string {
			return object{}.text("topic", s.Topic).text("title", s.Title).String()
		})).raw("samples", array(samples, func(name string) string { return table.Quote(learn.SamplePrefix + name) })).String())
	}
	t := a.out.theme
	var rows [][]views.Line
	for i, s := range scripts {
		rows = append(rows, []views.Line{views.Ink(t.Muted, text.Number(i+1)), views.Ink(t.Name, s.Topic), views.Ink(t.Text, s.Title)})
	}
	return a.out.lines(views.Paragraphs(views.Grid([]views.Column{{Right: true}, {}, {Least: 20}}, rows, a.out.width),
		views.Ink(t.Muted, "Samples, which any command opens as "+learn.SamplePrefix+"NAME: "+strings.Join(samples, ", ")).Wrap(cmp.Or(a.out.width, proseWidth)))...)
}
