package decoders_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"strata/decoders"
	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/source"
	"strata/internal/store"
	"strata/internal/table"
)

// distant opens bytes as a remote file, whose requests fail while down is set.
func distant(data []byte, down *atomic.Bool) (*source.Source, table.File) {
	src := source.NewRemote("far", int64(len(data)), data[max(len(data)-source.RemoteBlock, 0):], 1, func(_ context.Context, dst []byte, offset int64) error {
		if copy(dst, data[offset:]); down.Load() {
			return errors.New("no route")
		}
		return nil
	})
	return src, must(decoders.Open(src, decoders.Options{}))
}

func TestARemoteFileOpensInOneRequestAndAnOutageIsNoDamage(t *testing.T) {
	p, down := newPatient("./orders.parquet"), new(atomic.Bool)
	src, file := distant(p.data, down)
	must(file.Summary())
	if _, requests := src.Usage(); requests != 1 {
		t.Errorf("%d requests", requests)
	}
	down.Store(true)
	if report, err := analysis.Check(t.Context(), src, file, nil); !source.Transient(err) || report.Count(table.Error) > 0 {
		t.Errorf("%v: %+v", err, report)
	}
	down.Store(false)
	if !slices.Equal(must(export(t, file, 0, -1, 2)), must(export(t, p.sound, 0, -1, 2))) {
		t.Error("the rows differ")
	}
}

func TestATableOfOneFileReadsLikeTheFile(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		alone := must(s.open(s.bytes()))
		if _, grows := alone.(table.Growing); grows {
			return // its rows keep their own keys
		}
		open := func(context.Context, string) (*source.Source, table.File, error) {
			return source.FromBytes(s.File, s.bytes()), must(s.open(s.bytes())), nil
		}
		set := must(dataset.Find(t.Context(), new(store.Stores), []string{s.folder + "/" + s.File}, open))
		must(0, set.Survey(t.Context(), set.Members, false))
		set.InTurn(t.Context(), set.Members, func(o dataset.Opened) (bool, error) {
			widened := must(set.Widen(t.Context(), o, o.File))
			if holdToOracle(t, widened, 4); !slices.Equal(must(export(t, widened, 0, -1, 2)), must(export(t, alone, 0, -1, 2))) {
				t.Error("the rows differ")
			}
			return false, nil
		})
		if err := set.Members[0].Err; err != nil {
			t.Error(err)
		}
	})
}
