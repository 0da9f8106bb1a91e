package analysis

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"strata/decoders/codecs"
	"strata/internal/table"
	"strata/internal/text"
)

// Advice is a change to how a file is written, with the evidence for it.
type Advice struct {
	// Code is for scripts. Column is empty where it is about the whole file.
	Code, Column    string
	Title, Evidence string
	// Saves is the bytes by which the file would shrink. Gain words whatever is gained.
	Saves         int64
	Gain, Setting string
}

// worthwhile reports whether a saving is a tenth of what it is taken from, and shows in the file's size.
func (s *sizer) worthwhile(saving, of int64) bool {
	return saving >= of/10 && saving >= s.Size/100 && saving >= 4<<10
}

func (s *sizer) offer(a Advice) {
	s.offering.Lock()
	defer s.offering.Unlock()
	if a.Setting != "" {
		s.Advice = append(s.Advice, a)
	}
}

func (s *sizer) advise() error {
	s.adviseOnUnits()
	s.adviseOnMetadata()
	s.adviseOnCodec()
	store, skips := s.file.(table.Skipper)
	if !skips {
		return nil
	}
	const mostLooked = 32
	columns := slices.DeleteFunc(slices.Clone(s.Parts), func(p *Part) bool { return p.path == nil })
	columns = columns[:min(len(columns), mostLooked)]
	Expect(s.ctx, int64(len(columns)))
	return inParallel(s.ctx, len(columns), func(i int) error {
		defer Advance(s.ctx, 1)
		return onlyTransient(s.adviseOnColumn(store, columns[i]))
	})
}

func (s *sizer) bytesOf(kind string) (total int64) {
	for _, part := range s.Parts {
		if part.Kind == kind {
			total += part.Bytes
		}
	}
	return total
}

func (s *sizer) propertyBytes() (total int64) {
	for _, p := range s.summary.Metadata {
		total += int64(len(p.Key) + len(p.Value))
	}
	return total
}

func (s *sizer) adviseOnUnits() {
	const usual, tiny, huge = 128 << 20, 4 << 20, 1 << 30
	format, units := s.file.Format(), int64(s.summary.Units)
	if !s.apart || units < 1 {
		return
	}
	average, enough := s.bytesOf(ColumnPart)/units, s.bytesOf(ColumnPart)/usual+1
	evidence := fmt.Sprintf("it has %s, of %s and %s on average", text.Count(units, format.Unit), text.Count(s.summary.Rows/units, "row"), text.Size(average))
	// Each unit repeats the columns' metadata, and much of their dictionaries; only the former is counted.
	repeated := max(s.bytesOf(MetadataPart)-s.propertyBytes(), 0)
	if saving := repeated - repeated*enough/units; average < tiny && s.worthwhile(saving, s.Size/2) {
		s.offer(Advice{Code: "tiny-units", Title: "Write larger " + format.Unit + "s", Saves: saving, Setting: format.Settings.UnitSize,
			Evidence: fmt.Sprintf("%s, and describing them takes %s", evidence, text.Size(repeated))})
	} else if average > huge {
		s.offer(Advice{Code: "huge-units", Title: "Write smaller " + format.Unit + "s", Evidence: evidence, Setting: format.Settings.UnitSize,
			Gain: fmt.Sprintf("at %s each, %s could share the file instead of %s, and each would read %s less", text.Size(usual), text.Count(enough, "task"), text.Number(units), text.Size(average-usual))})
	}
}

func (s *sizer) adviseOnMetadata() {
	if size := s.propertyBytes(); s.worthwhile(size, s.Size) && size <= s.summary.MetadataBytes {
		largest := slices.MaxFunc(s.summary.Metadata, func(a, b table.Property) int { return len(a.Value) - len(b.Value) })
		s.offer(Advice{Code: "bloated-metadata", Title: "Leave out the writer's own metadata", Saves: size, Setting: s.file.Format().Settings.NoOwnSchema,
			Evidence: fmt.Sprintf("it takes %s, which every reader has to fetch; the most is under `%s`", text.Size(size), largest.Key)})
	}
}

func (s *sizer) adviseOnCodec() {
	at := slices.IndexFunc(s.Codecs, func(t Trial) bool { return t.Name == "zstd" })
	if at < 0 || s.Codecs[at].Current || !s.worthwhile(s.Size-s.Codecs[at].Bytes, s.Size) {
		return
	}
	s.offer(Advice{Code: "codec", Title: "Compress with zstd", Saves: s.Size - s.Codecs[at].Bytes, Setting: strings.ReplaceAll(s.file.Format().Settings.Codec, "{codec}", "zstd"),
		Evidence: fmt.Sprintf("recompressed, a sample is %s of its present size", text.Percent(s.Codecs[at].Bytes, s.Size))})
}

func (s *sizer) adviseOnColumn(store table.Skipper, part *Part) error {
	const mostChunks = 256
	column := &s.summary.Columns[part.Column]
	chunks, err := Chunks(WithProgress(s.ctx, new(Progress)), store, part.Column, min(s.summary.Units, mostChunks))
	if err != nil {
		return err
	}
	sorted, code, evidence := strings.Contains(Order(column.Field, chunks), "scend"), "encoding", ""
	switch dictionary := part.Pieces[dictionaryPiece]; {
	case slices.ContainsFunc(chunks, func(e table.Extent) bool { return e.FellBack }):
		code, evidence = "dictionary-fallback", "its dictionary filled up, and the writer gave up on it; "
	case dictionary > part.Bytes/3:
		code, evidence = "costly-dictionary", fmt.Sprintf("its dictionary alone takes %s; ", text.Size(dictionary))
	}
	// One unit's order does not show in its bounds, so its integers are always tried.
	mayBeSorted := (sorted || len(chunks) == 1) && column.Field.Measurable() && column.Field.Kind != table.Float
	if s.whatIf || s.worthwhile(part.Bytes, 0) && (evidence != "" || mayBeSorted) {
		if err := s.tryEncodings(part); err != nil {
			return err
		}
	}
	if len(part.Encodings) > 0 && !part.Encodings[0].Current && s.worthwhile(part.Bytes-part.Encodings[0].Bytes, part.Bytes) {
		best := part.Encodings[0]
		if best.encoder.Ordered && sorted {
			code, evidence = "sorted", "its values are in order; "+evidence
		}
		s.offer(Advice{Code: code, Column: part.Name, Title: "Write `" + part.Name + "` as " + best.Name, Saves: part.Bytes - best.Bytes, Setting: best.encoder.Setting,
			Evidence: fmt.Sprintf("%sre-encoded, a sample is %s of its present size", evidence, text.Percent(best.Bytes, part.Bytes))})
	} else if err := s.adviseOnIdleCodec(part, column); err != nil {
		return err
	}
	return s.adviseOnStatistics(part, column.Field, chunks)
}

func (s *sizer) adviseOnIdleCodec(part *Part, column *table.ColumnSummary) error {
	codec := codecs.Like(slices.Max(append(column.Codecs, "")))
	if codec.Decompress == nil || part.Bytes < part.Encoded-part.Encoded/50 || !s.worthwhile(part.Bytes, s.Size) {
		return nil
	}
	trial, err := s.tryCodec(codec, slices.DeleteFunc(slices.Clone(s.heaps), func(h *heap) bool { return h.part != part }))
	if spent := time.Duration(float64(part.Encoded) / max(trial.Unpacking, 1) * 1e9); trial.Unpacking > 0 && spent >= 5*time.Millisecond {
		s.offer(Advice{Code: "idle-codec", Column: part.Name, Title: "Leave `" + part.Name + "` uncompressed", Setting: s.file.Format().Settings.NoCodec,
			Evidence: fmt.Sprintf("%s turns %s into %s", codec.Name, text.Size(part.Encoded), text.Size(part.Bytes)),
			Gain:     fmt.Sprintf("saves about %s of decompressing on each full read", spent.Round(time.Millisecond))})
	}
	return err
}

// adviseOnStatistics works out the bounds of a few units, to see whether they would have been of use.
func (s *sizer) adviseOnStatistics(part *Part, field *table.Field, chunks []table.Extent) error {
	if len(chunks) < 2 || len(part.path) > 1 || Enclose(field, chunks) != nil || field.Kind == table.Binary {
		return nil
	}
	chunks = chunks[:min(len(chunks), 3)]
	for i := range chunks {
		var tally table.Tally
		tally.Reset(field)
		err := table.EachBatch(s.file, table.Request{Fields: []*table.Field{field}, First: chunks[i].Rows.First, Count: chunks[i].Rows.Count}, func(batch *table.Batch) error {
			tally.Add(batch.Children[0], batch.Children[0].Filled(0, batch.Len))
			return s.ctx.Err()
		})
		if chunks[i].Bounds = tally.Bounds(); err != nil {
			return err
		}
	}
	if format, all := s.file.Format(), s.bytesOf(ColumnPart); strings.Contains(Order(field, chunks), "not overlap") {
		s.offer(Advice{Code: "no-statistics", Column: part.Name, Title: "Write statistics for `" + part.Name + "`", Setting: format.Settings.Statistics,
			Evidence: fmt.Sprintf("it has none, though its ranges in the first %s do not overlap", text.Count(len(chunks), format.Unit)),
			Gain:     fmt.Sprintf("a query for one value would read about %s instead of %s", text.Size(all/int64(s.summary.Units)), text.Size(all))})
	}
	return nil
}
