package ui

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"strata/decoders"
	"strata/internal/source"
	"strata/internal/store"

	tea "charm.land/bubbletea/v2"
)

func TestLinksAndHistory(t *testing.T) {
	d := drive(t, parquet, 140, 40).press(":/footer/row_groups/1/columns/2/meta_data/data_page_offset enter")
	d.press("enter").want("row group 1 › status › page 0")
	d.press("]").want("row group 2 › status › page 0")
	d.press("backspace").want("is where its first data page starts")
	d.press("f").want("row group 2 › status › page 0")

	d = drive(t, orc, 140, 40).press(":/stripe_0/index/points.ROW_INDEX/entry/2 enter enter")
	d.want("points.DATA › run 3", "rows 1,536–2,047")
}

func TestValuesStepAcrossRunsAndPages(t *testing.T) {
	d := drive(t, parquet, 140, 40).press("3 :1249 enter l l enter").want("In row 1,249, index")
	d.press(".").want("page 1", "In row 1,250, index")
	d.press(", ,").want("page 0", "In row 1,248, index")
	d.press("v").want("row 1,248 of 20,000 · status")
}

func TestSearching(t *testing.T) {
	for _, path := range []string{parquet, orc} {
		d := drive(t, path, 120, 30).press("/wkg enter enter").want("╭ weight_kg ")
		d.press("3 /trk-2024-05700 enter").want("row 19,000 of 20,000 · tracking")
		d.press("n").want("row 19,001 of")
		d.press("N N").want("row 19,003 of")
		d.press("/no-such-thing enter").want(`no value has "no-such-thing"`)
	}
	d := drive(t, parquet, 120, 30).press("2 /created_by enter").want("parquet-cpp-arrow")
	d.press(`tab tab /"PAR1" enter`).want("ends with")
	d.press("/50__41__52 enter").want("opens with")
}

func TestCompletion(t *testing.T) {
	drive(t, parquet, 120, 30).press(":/col tab tab").want("/column_indexes/row_group_0/").press("s tab enter").want("row group 0 › status")
}

func TestMouse(t *testing.T) {
	d := drive(t, parquet, 140, 40).clickOn("size")
	if first := strings.SplitAfter(d.text(), "nulls\n")[1]; !strings.HasPrefix(first, " weight_kg") {
		t.Errorf("the largest column is not first:\n%s", d.text())
	}
	d.clickOn("3 Data").clickOn("100004").want("row 4 of 20,000 · order_id")
	d.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	d.want("row 7 of").clickOn("2 Layout").clickOn("▸ footer").want("Describes 12 columns")
	d.send(tea.MouseClickMsg{X: 80, Y: 2, Button: tea.MouseLeft})
	d.want("row group 2 › ")
}

func TestNoKeyIsLostWhileLoading(t *testing.T) {
	d := drive(t, parquet, 140, 40).press("2")
	d.holding = true
	d.press("j l j j j").release()
	d.want("Column status of row group 0")
}

func TestEscapeDropsLongWork(t *testing.T) {
	d := drive(t, parquet, 120, 30).press("4")
	d.holding = true
	d.press("p esc").release()
	if screen := d.text(); strings.Contains(screen, "Histogram") || strings.Contains(screen, "cancel") {
		t.Errorf("the profile was not dropped:\n%s", screen)
	}
}

func TestSavingAsksFirstAndSparesTheOpenFile(t *testing.T) {
	folder := folderOf(t, parquet)
	inspected, saved := folder+"orders.parquet", folder+"out.csv"
	content := func() string {
		data, err := os.ReadFile(saved)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	d := drive(t, inspected, 200, 30).press("2 w clear " + saved + " enter").want("wrote ")
	d.press("3 l x x x x x x x x x x w clear 5-6 enter clear " + saved + " enter").want("exists").press("n")
	if content() != "PAR1" {
		t.Fatalf("without a yes, the file became %q", content())
	}
	if d.press("w clear 5-6 enter clear " + saved + " enter y"); content() != "\ufefforder_id\r\n100005\r\n100006\r\n" {
		t.Errorf("the rows were saved as %q", content())
	}
	if err := os.Link(inspected, folder+"alias"); err != nil {
		t.Fatal(err)
	}
	d.press("w enter clear " + folder + "alias enter").want("never writes")
	if left, _ := filepath.Glob(folder + "*"); len(left) != 3 {
		t.Errorf("the folder has %v", left)
	}
}

func TestReloading(t *testing.T) {
	folder := folderOf(t, parquet, orc)
	d := drive(t, folder+"orders.parquet", 120, 30).press("3 :777 enter")
	if err := os.Rename(folder+"orders.orc", folder+"orders.parquet"); err != nil || !d.file.Source.Changed() {
		t.Fatal("the change went unseen", err)
	}
	d.press("R").want("ORC · ", "row 777 of")
}

func TestDamageCostsOnlyItsColumnInData(t *testing.T) {
	path := folderOf(t, parquet) + "orders.parquet"
	data, err := os.ReadFile(path)
	if data[12400] ^= 1; err != nil || os.WriteFile(path, data, 0o600) != nil {
		t.Fatal(err)
	}
	drive(t, path, 140, 30).press("3 :1250 enter l l").want("CRC mismatch", "101250", "TRK-2024-003750").press("k").want("row 1,249 of")
}

func TestCopiedTextStaysText(t *testing.T) {
	for cell, want := range map[string]string{"-12.5": "-12.5", "=1+1": "'=1+1", "@x": "'@x", "-Infinity": "'-Infinity", "a\x1b[1m\n": `a\x1b[1m\n`} {
		if got := asCell(cell); got != want {
			t.Errorf("%q is copied as %q, want %q", cell, got, want)
		}
	}
	for word, want := range map[string]string{"a/b.orc": "a/b.orc", "it's $(x)": `'it'"'"'s $(x)'`, `\';x`: `''"\\"''"'"';x'`, "a;b": "'a;b'", "\x1b'": `$'\033\047'`, "": "''"} {
		if got := shellQuote(word); got != want {
			t.Errorf("%q is quoted as %s, want %s", word, got, want)
		}
	}
}

func TestARemoteFolderIsBrowsedAndAFailureCanBeRetried(t *testing.T) {
	data, err := os.ReadFile(parquet)
	if err != nil {
		t.Fatal(err)
	}
	var down atomic.Bool
	d := drive(t, t.TempDir()+"/", 100, 24)
	d.stage.(*browser).folder = "https://host/shop?sig=hunter2"
	d.options.List = func(context.Context, string, bool) ([]store.Entry, error) {
		return []store.Entry{{Name: "orders"}}, nil
	}
	d.options.Open = func(_ context.Context, location string, _ Given) (document Document, err error) {
		document.Source = source.NewRemote(source.Shown(location), int64(len(data)), data[len(data)-source.RemoteBlock:], 1, func(_ context.Context, dst []byte, at int64) error {
			if copy(dst, data[at:]); down.Load() {
				return errors.New("no route")
			}
			return nil
		})
		document.Source.Location, document.Source.BlockSize = location, 100_000
		document.File, err = decoders.Open(document.Source, decoders.Options{})
		return document, err
	}
	d.press("R").want("https://host/shop", "20,000").press("enter").want("│ a block starts").press("y c").want("strata meta https://host/shop/orders")
	if strings.Contains(d.text(), "hunter2") {
		t.Errorf("a secret shows:\n%s", d.text())
	}
	down.Store(true)
	d.press("R 3").want("R tries again", "no route")
	down.Store(false)
	d.press("R").want("100000")
}

func TestKeysAreAskedForAndNeverShown(t *testing.T) {
	const footerKey, pinKey = "Zm9vdGVyIGtleSAwMTIzNA==", "cGluIGtleSAwMTIzNDU2Nzg5YWJjZGVm"
	d := drive(t, "../testdata/parquet/encrypted-footer.parquet", 160, 30).want("the footer is encrypted", "K key")
	d.press("K short enter").want("not 16, 24 or 32 bytes")
	d.press("K " + pinKey + " enter").want("the wrong one")
	d.press("K " + footerKey).want("key for footer ************************")
	d.press("enter").want("600 rows", `column "pin" is encrypted`)
	d.press("K " + pinKey + " enter 3").want("pin-1")
	if screen := d.press("y c").want("copied strata locate").text(); strings.Contains(screen, "--key") || strings.Contains(screen, "K key") {
		t.Errorf("a key is copied, or still asked for:\n%s", screen)
	}
}

func TestEachOfSeveralKeysIsHidden(t *testing.T) {
	d := drive(t, "../testdata/parquet/encrypted-signed-ctr-v2.parquet", 160, 30).press("6 K tab").want("key for footer")
	d.press("pin=cGluIGtleSAwMTIzNDU2Nzg5YWJjZGVm").want("key for footer ************************************")
	d.press("enter 3").want("pin-1")
}

func TestShapesAndVariantsAreReadable(t *testing.T) {
	d := drive(t, "../testdata/parquet/geometry.parquet", 140, 30).press("3").want("LINESTRING (30 10, 10 30, 40 40.5)", "POINT EMPTY")
	d.press("4").want("x -4 y 0 z 3", "x 40 y 40.5 z 3")
	drive(t, "../testdata/parquet/variant-shredded.parquet", 140, 30).press("3").want(`{"at":{"ok":false,"x":0.25},"kind":"buy","n":`, "[1,[2],{}]")
}
