package cli

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/table"
	"strata/internal/text"
	"strata/views"
)

func (a *app) sizesCommand() *cobra.Command {
	var whatIf, full bool
	cmd := &cobra.Command{
		Use:   "sizes FILE...",
		Short: "Show where the bytes go, and what would save some",
		Long: `Assigns every byte to a column, an index, metadata or padding, and shows what encoding and compression
each gain. Advice comes only with evidence and a measured saving.`,
		Example: `  strata sizes orders.parquet
  strata sizes orders.parquet --what-if      try other codecs and encodings on a sample`,
		Args: takesFiles,
		RunE: a.orTable(a.withFile(func(cmd *cobra.Command, file table.File, _ []string) error {
			return a.sizes(cmd.Context(), file, whatIf, full)
		}), func(ctx context.Context, t *dataset.Table) error { return a.sizesTable(ctx, t, whatIf, full) }),
	}
	cmd.Flags().BoolVar(&whatIf, "what-if", false, "re-encode and recompress a sample in other ways")
	cmd.Flags().BoolVar(&full, "full", false, "list every part, however many")
	return cmd
}

func (a *app) sizes(ctx context.Context, file table.File, whatIf, full bool) error {
	ctx, stop := showProgress(ctx, "measuring")
	sizes, damage := analysis.Measure(ctx, file, whatIf)
	if stop(); sizes == nil {
		return damage
	}
	return cmp.Or(a.printSizes(views.FileName(a.source.Name), sizes, full), damage)
}

func (a *app) printSizes(name string, sizes *analysis.Sizes, full bool) error {
	if a.json {
		return a.out.text(sizesJSON(sizes).String())
	}
	t, mostParts := a.out.theme, 30
	if full {
		mostParts = math.MaxInt
	}
	title := views.Ink(t.Strong, name).Add(t.Text, "  "+text.Size(sizes.Size))
	return a.out.lines(views.Paragraphs([]views.Line{title}, views.Sizes(t, sizes, mostParts, a.out.width))...)
}

func sizesJSON(s *analysis.Sizes) object {
	o := object{}.int("size", s.Size).raw("parts", array(s.Parts, func(part *analysis.Part) string {
		o := object{}.text("name", part.Name).text("kind", part.Kind).int("bytes", part.Bytes)
		if part.Kind != analysis.ColumnPart {
			return o.String()
		}
		for piece, name := range analysis.PieceNames {
			o = o.int(name, part.Pieces[piece])
		}
		if o = o.known("plain_bytes", part.Plain).int("encoded_bytes", part.Encoded).raw("estimated", strconv.FormatBool(part.Estimated)); s.Codecs != nil {
			o = o.raw("encodings", array(part.Encodings, trialJSON))
		}
		return o.String()
	}))
	if s.Codecs != nil {
		o = o.raw("codecs", array(s.Codecs, trialJSON))
	}
	return o.raw("advice", array(s.Advice, func(a analysis.Advice) string {
		return object{}.text("code", a.Code).given("column", a.Column).text("title", a.Title).text("evidence", a.Evidence).int("saves_bytes", a.Saves).text("gain", a.Gain).text("setting", a.Setting).String()
	}))
}

func trialJSON(t analysis.Trial) string {
	o := object{}.text("name", t.Name).int("estimated_bytes", t.Bytes).raw("current", strconv.FormatBool(t.Current))
	if t.Packing > 0 {
		o = o.int("write_bytes_per_second", int64(t.Packing))
	}
	if t.Unpacking > 0 {
		o = o.int("read_bytes_per_second", int64(t.Unpacking))
	}
	return o.String()
}
