package decoders_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/layout"
)

// salvage returns the rows that are said to be whole, having checked that they are rows of the sound file, in order.
func (p *patient) salvage(t *testing.T, all []string) (rows []string, report analysis.Report) {
	t.Helper()
	_, file, err := p.open()
	if err != nil {
		return nil, report
	}
	if _, err := file.Schema(); err != nil {
		return nil, report
	}
	salvage := analysis.NewSalvage(t.Context(), file)
	defer salvage.Close()
	if rows, err = export(t, salvage, 0, -1, 3); err != nil {
		t.Fatalf("the salvage stops: %v", err)
	}
	for _, row := range rows {
		at := slices.Index(all, row)
		if at < 0 {
			t.Fatalf("a wrong row: %s", row)
		}
		all = all[at+1:]
	}
	return rows, salvage.Report
}

func (p *patient) lendItself() { p.sibling = source.FromBytes("sibling", slices.Clone(p.data)) }

// rowsBefore counts the rows of the units that end by an offset.
func (p *patient) rowsBefore(offset int64) (rows int64) {
	for n, err := range p.sound.Root().Children() {
		if err == nil && slices.Contains([]string{"row_group", "stripe", "block"}, n.Kind) && n.Span.Offset()+n.Span.Length() <= offset {
			rows += must(n.FindRows()).Count
		}
	}
	return rows
}

func TestACutGivesBackEveryUnitBeforeItAndNoWrongRow(t *testing.T) {
	for _, name := range []string{
		"orders.parquet", "shuffled.parquet", "orders.zstd.parquet", "orders.orc", "orders.zlib.orc", "orders.avro", "orders.seq", "orders.record.seq",
		"orders.block.seq", "orders.rc", "orders.jsonl", "orders.json", "orders.xml", "orders.csv.gz", "orders.csv.bz2",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, random := newPatient(name), rand.New(rand.NewPCG(3, 4))
			whole, all := p.data, must(export(t, p.sound, 0, -1, 1))
			if !strings.Contains(name, "csv") && !strings.Contains(name, "json") && !strings.Contains(name, "xml") {
				p.lendItself()
			}
			for trial := range 25 {
				cut := 2000 + random.IntN(len(whole)-2000)
				if trial == 0 {
					cut = len(whole) * 7 / 10
				}
				if p.data = slices.Clone(whole[:cut]); trial%5 == 4 {
					p.data = append(p.data, make([]byte, len(whole)-cut+4096)...) // as a crash leaves the room that was made
				}
				if rows, _ := p.salvage(t, all); int64(len(rows)) < p.rowsBefore(int64(cut)) && trial%5 != 4 {
					t.Fatalf("cut at %d: %d rows, want at least %d", cut, len(rows), p.rowsBefore(int64(cut)))
				}
			}
		})
	}
}

func TestAFlipUnderAChecksumLosesOnlyItsOwnRows(t *testing.T) {
	for name, covered := range map[string][]string{
		"orders.parquet": {"body"}, "orders.block.seq": {"values", "value_lengths"}, "orders.csv.gz": {"body"}, "orders.csv.bz2": {"body"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, random := newPatient(name), rand.New(rand.NewPCG(5, 6))
			all := must(export(t, p.sound, 0, -1, 1))
			for trials := 0; trials < 60; {
				at := random.Int64N(int64(len(p.data)))
				n := must(p.sound.Root().Descend(p.sound.Root().Span.Space, 8*at, func(n *layout.Node) bool { return slices.Contains(covered, n.Name) }))
				if !slices.Contains(covered, n.Name) {
					continue
				}
				trials++
				bit := byte(1) << random.IntN(8)
				p.data[at] ^= bit
				rows, report := p.salvage(t, all)
				if p.data[at] ^= bit; !report.Uncounted && len(rows) > 0 && int64(len(all)-len(rows)) != report.Lost {
					t.Fatalf("byte %d: %d rows are missing, but %d are accounted for", at, len(all)-len(rows), report.Lost)
				}
				// The row before a page of a list may go on in it.
				if held := must(n.FindRows()).Count; held > 0 && report.Lost > held+1 {
					t.Fatalf("byte %d: %d rows are lost, of the %d that %s holds", at, report.Lost, held, n.Path())
				}
			}
		})
	}
}

func TestALostHeaderIsBorrowed(t *testing.T) {
	for _, name := range []string{"orders.avro", "orders.block.seq", "orders.rc"} {
		p := newPatient(name)
		all := must(export(t, p.sound, 0, -1, 1))
		p.lendItself()
		clear(p.data[:1024])
		if rows, _ := p.salvage(t, all); len(rows) < len(all)*2/3 {
			t.Errorf("%s: %d of %d rows", name, len(rows), len(all))
		}
	}
}

func TestASiblingThatDoesNotFitIsRefused(t *testing.T) {
	for _, pair := range [][2]string{
		{"orders.parquet", "parquet/crc-wrong.parquet"}, {"orders.orc", "orc/acid.orc"}, {"orders.avro", "release1.avro"}, {"orders.parquet", "orders.orc"},
	} {
		p := newPatient(pair[0])
		if p.sibling = source.FromBytes("sibling", newPatient(pair[1]).data); pair[0] == "orders.avro" {
			clear(p.data[:100])
		}
		p.data = p.data[:len(p.data)*7/10]
		if _, _, err := p.open(); err == nil || !strings.Contains(err.Error(), "sibling") {
			t.Errorf("%s with %s: %v", pair[0], pair[1], err)
		}
	}
}

func TestWhatIsRebuiltWithoutHelp(t *testing.T) {
	p := newPatient("orders.parquet")
	all := must(export(t, p.sound, 0, -1, 1))
	for range 8 {
		p.data = p.data[:len(p.data)-1]
		if rows, _ := p.salvage(t, all); len(rows) != len(all) {
			t.Fatalf("%d rows without the last bytes of the trailer", len(rows))
		}
	}
	for name, path := range map[string]string{"orders.parquet": "/pages/page_30/header", "orders.zlib.orc": "/stripe_1/data/column_1.DATA", "orders.orc": "/stripe_1/footer/streams"} {
		p := newPatient(name)
		p.data = p.data[:len(p.data)*7/10]
		_, file, _ := p.open()
		if n, err := file.Root().Resolve(path); err != nil || !strings.HasPrefix(n.Lineage()[1].Summary, "rebuilt") {
			t.Errorf("%s: %v", name, err)
		}
		visit(t, file.Root(), 4, func(n *layout.Node) { wantEntries(t, file.Format().Glossary, n) })
	}
	p = newPatient("orc/java-intermediate-footers.orc")
	all = must(export(t, p.sound, 0, -1, 1))
	p.data = p.data[:len(p.data)-40]
	if rows, _ := p.salvage(t, all); len(rows) == 0 {
		t.Error("no earlier footer was used")
	}
}
