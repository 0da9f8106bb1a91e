package ui

import (
	"context"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"strata/decoders"
	"strata/decoders/hive"
	"strata/decoders/specimen"
	"strata/internal/learn"
	"strata/internal/store"
	"strata/internal/table"
)

// driver runs a model without a terminal, finishing its background work after each message.
type driver struct {
	*Model
	t *testing.T
	// held is work that was started while holding was set, and has not been run.
	holding bool
	held    []tea.Cmd
}

var stores store.Stores

func openDocument(ctx context.Context, path string, given Given) (document Document, err error) {
	if src, schema := learn.OpenSample(path); src != nil {
		document.Source, given.Schema = src, schema
	} else {
		document.Source, err = stores.Open(ctx, path, nil)
	}
	keys, _ := table.Keys{}.WithLines(given.Keys)
	if err == nil {
		document.File, err = decoders.Open(document.Source, decoders.Options{Hive: hive.Options{Schema: given.Schema, SerDe: given.SerDe}, Keys: keys})
	}
	return document, err
}

// drive starts on a file, or on a folder if the path ends in a slash.
func drive(t *testing.T, path string, width, height int) *driver {
	t.Helper()
	return driveWith(t, path, width, height, func(*Document) {})
}

func driveWith(t *testing.T, path string, width, height int, prepare func(*Document)) *driver {
	t.Helper()
	options := Options{Folder: path}
	if !strings.HasSuffix(path, "/") {
		document, err := openDocument(t.Context(), path, Given{})
		if err != nil {
			t.Fatal(err)
		}
		prepare(&document)
		options.Document = &document
	}
	return driveOptions(t, options, width, height)
}

func driveOptions(t *testing.T, options Options, width, height int) *driver {
	t.Helper()
	options.Open, options.List = openDocument, stores.List
	options.Encode = func(line string) ([]*table.Specimen, error) {
		return specimen.All(specimen.Words(line), specimen.Options{})
	}
	d := &driver{Model: New(options), t: t}
	d.after = func(time.Duration, func(time.Time) tea.Msg) tea.Cmd { return nil }
	t.Cleanup(d.closeFile)
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	d.run(d.Init())
	return d
}

func (d *driver) send(msg tea.Msg) {
	_, cmd := d.Update(msg)
	if screen := d.View().Content; strings.Contains(screen, "internal error") {
		d.t.Fatalf("after %v:\n%s", msg, ansi.Strip(screen))
	}
	d.run(cmd)
}

func (d *driver) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	if d.holding {
		d.held = append(d.held, cmd)
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, part := range msg {
			d.run(part)
		}
	case applyMsg:
		d.send(msg)
	}
}

func (d *driver) release() {
	held := d.held
	d.holding, d.held = false, nil
	for _, cmd := range held {
		d.run(cmd)
	}
}

var namedKeys = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "space": tea.KeySpace, "down": tea.KeyDown, "tab": tea.KeyTab, "backspace": tea.KeyBackspace, "pgdown": tea.KeyPgDown, "pgup": tea.KeyPgUp,
}

// press types words. One that names a key is that key; in any other, two underscores are a space.
func (d *driver) press(words string) *driver {
	for word := range strings.FieldsSeq(words) {
		if code, ok := namedKeys[word]; ok {
			d.send(tea.KeyPressMsg{Code: code})
			continue
		}
		if word == "clear" {
			d.send(tea.KeyPressMsg{Code: 'u', Mod: tea.ModCtrl})
			continue
		}
		for _, r := range strings.ReplaceAll(word, "__", " ") {
			d.send(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return d
}

func (d *driver) text() string {
	var out strings.Builder
	for line := range strings.SplitSeq(ansi.Strip(d.View().Content), "\n") {
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

func (d *driver) want(texts ...string) *driver {
	d.t.Helper()
	for _, text := range texts {
		if screen := d.text(); !strings.Contains(screen, text) {
			d.t.Fatalf("%q is not on the screen:\n%s", text, screen)
		}
	}
	return d
}

// clickOn clicks the first place where some text is.
func (d *driver) clickOn(text string) *driver {
	d.t.Helper()
	for y, line := range strings.Split(d.want(text).text(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			d.send(tea.MouseClickMsg{X: ansi.StringWidth(before), Y: y, Button: tea.MouseLeft})
			break
		}
	}
	return d
}

func (d *driver) wantFits() {
	d.t.Helper()
	lines := strings.Split(d.View().Content, "\n")
	for _, line := range lines {
		if len(lines) != d.height || ansi.StringWidth(line) > d.width || strings.ContainsFunc(ansi.Strip(line), unicode.IsControl) {
			d.t.Fatalf("at %dx%d, %d lines and this one:\n%q", d.width, d.height, len(lines), line)
		}
	}
}
