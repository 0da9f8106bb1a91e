package ui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"strata/internal/learn"
)

func driveTour(t *testing.T, number, width, height int) *driver {
	t.Helper()
	d := driveOptions(t, Options{Scripts: learn.Scripts(), Tour: number}, width, height)
	if d.guide == nil {
		t.Fatalf("the tour did not start:\n%s", d.text())
	}
	return d
}

func TestEveryStepOfEveryTourShowsWhole(t *testing.T) {
	for number, script := range learn.Scripts() {
		t.Run(script.Topic, func(t *testing.T) {
			t.Parallel()
			d := driveTour(t, number, 80, 24)
			steps, questions := d.guide.Steps, 0
			for _, step := range steps {
				t.Logf("\n%s", d.text())
				d.wantFits()
				if shown := strings.Join(strings.Fields(d.text()), " "); !strings.Contains(shown, strings.ReplaceAll(step.Text, "`", "")) {
					t.Errorf("the text is cut:\n%s", d.text())
				}
				d.want(step.Title, "space ", "t return").wantScene(step)
				if d.press("space"); step.Answer != "" {
					questions++
					d.press(strings.ReplaceAll(step.Answer, " ", "__") + " enter").want("Right: " + step.Answer)
				}
			}
			if d.want("Guided tours"); questions == 0 {
				t.Error("no step asks for a guess")
			}
		})
	}
}

func (d *driver) wantScene(step learn.Step) {
	d.t.Helper()
	var shows bool
	switch p, playing := d.screen().(*playground); {
	case step.Compared != nil:
		shows = strings.Contains(d.text(), strings.TrimPrefix(step.Compared[len(step.Compared)-1].Path, learn.SamplePrefix))
	case step.Encoding != "":
		shows = playing && p.all[p.list.cursor].Encoding == step.Encoding
	case d.file == nil || d.file.Source.Name != step.File:
	case step.At != "":
		shows = d.file.current == d.file.layout && d.file.layout.node().Path() == step.At
	case step.Tab == "":
		shows = d.file.layout.onTrail()
	case step.Tab == "diff" || step.Tab == "sizes":
		shows = d.file.overview.answer != nil
	case step.Tab == "record":
		shows = d.file.data.record.row == int(step.Row)
	default:
		shows = strings.EqualFold(d.file.current.title(), step.Tab)
	}
	if !shows || d.notice.Width() > 0 {
		d.t.Errorf("step %q is not what shows:\n%s", step.Title, d.text())
	}
}

func TestATourLetsOneWanderAndComeBack(t *testing.T) {
	d := driveTour(t, 1, 80, 24).press("space 3 G").want("row 959 of 960", "The trailer")
	d.press("t").wantScene(*d.guide.step())
	d.press("e").want("Glossary", "parquet-format, README.md", "The trailer")
	d.press("esc B").want("The whole file")
	for d.guide.step().Answer == "" {
		d.press("space")
	}
	d.press("space 8 enter").want("You said 8. It is 3.").press("T").want("Guided tours")
}

func TestToursFitAnySize(t *testing.T) {
	for _, number := range []int{0, 5} {
		d := driveTour(t, number, 80, 24)
		for range 8 {
			for _, size := range [][2]int{{1, 1}, {5, 3}, {30, 9}, {69, 14}, {200, 60}} {
				d.send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
				d.wantFits()
			}
			d.run(d.guide.goTo(d.guide.at + 1))
		}
	}
}

func TestPlaygroundSortsAsOneTypes(t *testing.T) {
	d := driveOptions(t, Options{Playground: "all"}, 100, 30).press("clear 1..200")
	if first := d.stage.(*playground).all[0]; first.Encoding != "orc-rle2" || len(first.Bytes) != 4 {
		t.Errorf("the smallest is %s, of %d bytes", first.Encoding, len(first.Bytes))
	}
	d.want("in equal steps of 1, to 200").press("clear Oslo__Oslo").want("dictionary")
	d.press("enter " + strings.Repeat("j ", 20)).want("takes JSON records, and Oslo is text")
}

func TestAFolderWithoutDataOffersTheSamples(t *testing.T) {
	folder := t.TempDir() + "/"
	if err := os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("buy milk\nring the bank\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	drive(t, folder, 80, 24).want("No data files here").press("s enter").want("orders.parquet", "960 rows").press("q h").want("notes.txt")
	if screen := drive(t, "../testdata/", 80, 24).text(); strings.Contains(screen, "No data files") {
		t.Errorf("a folder with data offers the samples:\n%s", screen)
	}
}
