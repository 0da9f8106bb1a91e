package ui

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

var update = flag.Bool("update", false, "rewrite the golden screens; read the diff before committing it")

const parquet, orc = "../testdata/orders.parquet", "../testdata/orders.orc"

var scenes = []struct{ name, path, keys string }{
	{"overview", parquet, ""},
	{"layout", parquet, ":/row_group_0/status/page_0/body/values/run_1/123 enter"},
	{"layout-run", orc, ":/stripe_0/data/points.DATA/run_0 enter tab z"},
	{"layout-inspector", parquet, ":@11887 enter tab tab i b"},
	{"data", parquet, "3 :12345 enter l l p l x"},
	{"record", parquet, "3 :4999 enter $ r j j"},
	{"record-orc", orc, "3 :4999 enter $ r"},
	{"steps", parquet, "3 :205 enter l l enter"},
	{"columns", parquet, "4 tab l"},
	{"dictionary", orc, "4 /city enter d"},
	{"profile", parquet, "4 /points enter p"},
	{"browser", "../testdata/", "/orders.orc enter"},
	{"steps-avro", "../testdata/orders.avro", "3 :205 enter l enter"},
	{"schema-given", "../testdata/rcfile/flat.rc", "3 S id__int,name__string,n__bigint,x__double,day__date enter t"},
	{"text-overview", "../testdata/text/members.csv.gz", ""},
	{"text-null", "../testdata/text/illegal_000000_0", "3 S a__tinyint,b__int enter t j l enter"},
	{"check", "sample:flipped.parquet", "6"},
	{"check-bytes", "sample:flipped.parquet", "6 enter"},
	{"plan", parquet, "5 f order_id__between__106000__and__107600 enter c price enter"},
	{"plan-mistake", orc, "5 f points__>__8000__or__citty__=__1"},
	{"filter", "../testdata/orders.avro", "3 f price__>__290__and__gift enter j"},
	{"sizes", parquet, "b"},
	{"diff", "sample:release1.avro", "D release2.avro enter r"},
	{"help", parquet, "2 ?"},
}

func TestGoldenScreens(t *testing.T) {
	for _, scene := range scenes {
		t.Run(scene.name, func(t *testing.T) {
			if scene.name == "browser" {
				scene.path = folderOf(t, parquet, orc)
			}
			got, golden := drive(t, scene.path, 80, 24).press(scene.keys).text(), "../testdata/screens/"+scene.name+".txt"
			if scene.name == "browser" {
				_, got, _ = strings.Cut(got, "\n") // the first line names the temporary folder
			}
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(golden); err != nil || got != string(want) {
				t.Errorf("%v; got:\n%s", err, got)
			}
		})
	}
}

// folderOf copies files to a temporary folder, and returns its path with a slash.
func folderOf(t *testing.T, paths ...string) string {
	folder := t.TempDir()
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, filepath.Base(path)), data, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return folder + "/"
}

func TestEverySizeFits(t *testing.T) {
	for _, scene := range scenes {
		t.Run(scene.name, func(t *testing.T) {
			t.Parallel()
			d := drive(t, scene.path, 80, 24).press(scene.keys)
			for width := 1; width < 200; width += 1 + width/7 {
				for _, height := range []int{1, 2, 3, 4, 6, 9, 15, 17, 24, 45} {
					d.send(tea.WindowSizeMsg{Width: width, Height: height})
					d.wantFits()
				}
			}
		})
	}
}

func TestRandomKeysNeverBreakIt(t *testing.T) {
	samples, err := filepath.Glob("../testdata/orders.*")
	if err != nil {
		t.Fatal(err)
	}
	sound, err := os.ReadFile(parquet)
	if err != nil {
		t.Fatal(err)
	}
	flipped := slices.Clone(sound)
	flipped[12400] ^= 1
	folder := t.TempDir()
	for name, data := range map[string][]byte{"empty": nil, "cut": sound[:50000], "flipped": flipped, "unknown": sound[4:5000], "unclosed": []byte("a,b\n1,2\n3,\"x\n"), "unclear": []byte("a,b;c\nd,e;f\n")} {
		samples = append(samples, filepath.Join(folder, name))
		if err := os.WriteFile(samples[len(samples)-1], data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"parquet/odd-names.parquet", "parquet/nested-deep-v1.parquet", "parquet/zero-rows.parquet", "parquet/types-float-edges.parquet", "orc/java-unions.orc",
		"avro/recursive-tree.avro", "avro/wrong-sync.avro", "avro/zero-width.avro", "seqfile/block_lz4.seq", "seqfile/many_syncs.seq",
		"text/ragged.csv", "text/members.csv.gz", "text/irregular.jsonl", "text/entities.xml", "text/empty_array.json", "rcfile/flat.rc", "orc/"} {
		samples = append(samples, "../testdata/"+name)
	}
	// No w: it would write files.
	keys := strings.Fields(`1 2 2 2 3 3 4 5 6 j j j j j k l l l l l h g G pgdown pgup enter enter enter esc esc tab backspace
		d z b i . . , [ ] < > f v r p x X L H $ 0 s n N R ? yp yv yb yc yr /a+enter /1+enter :50%+enter :/+tab+enter :@7+enter f+clear+1=1+enter f+clear+order_id>100500+enter f+clear+enter`)
	for _, path := range samples {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			d, random := drive(t, path, 100, 30), rand.New(rand.NewPCG(5, uint64(len(path))))
			for range 500 {
				switch x, y := random.IntN(d.width), random.IntN(d.height); random.IntN(40) {
				case 0:
					d.send(tea.WindowSizeMsg{Width: 1 + random.IntN(170), Height: 1 + random.IntN(50)})
				case 1, 2, 3:
					d.send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft})
				case 4:
					d.send(tea.MouseWheelMsg{X: x, Y: y, Button: tea.MouseWheelDown})
				case 5, 6:
					d.holding = true // keys now arrive while work is under way
				case 7, 8, 9, 10, 11, 12, 13, 14:
					d.release()
				case 15:
					d.send(tea.ColorProfileMsg{Profile: colorprofile.ASCII})
				default:
					key := keys[random.IntN(len(keys))]
					if d.file == nil && (key == "h" || key == "backspace") {
						continue // stay within testdata
					}
					d.press(strings.ReplaceAll(key, "+", " "))
				}
				d.wantFits()
			}
		})
	}
}
