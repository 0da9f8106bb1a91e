// Command screenshots regenerates screenshots/ from the real binary. Run it from the project's root:
//
//	go run ./internal/screenshots
//	go run ./internal/screenshots -out look.png -size 80x24 -keys 'j l' FILE
//
// It needs fontconfig, and looks best with JetBrains Mono and DejaVu installed.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"strata/internal/terminal"
)

type look struct {
	text, background color.Color
	environment      []string
}

var looks = map[string]look{
	"dark":  {color.RGBA{0xd5, 0xd9, 0xe4, 0xff}, color.RGBA{0x17, 0x19, 0x21, 0xff}, nil},
	"light": {color.RGBA{0x26, 0x2a, 0x35, 0xff}, color.RGBA{0xfb, 0xfb, 0xfd, 0xff}, nil},
	"plain": {color.RGBA{0xd5, 0xd9, 0xe4, 0xff}, color.RGBA{0x17, 0x19, 0x21, 0xff}, []string{"NO_COLOR=1"}},
}

type shot struct {
	out, size, look string
	args            []string
	// keys are pressed in groups, separated by "|". The screen settles after each.
	keys string
}

var shots = []shot{
	{"screenshots/layout.png", "132x36", "dark", []string{"testdata/orders.parquet"}, "j l j j j l j j l j j l j j l j j j l j j j j j"},
}

func main() {
	var custom shot
	flag.StringVar(&custom.out, "out", "", "take just one screenshot, to this file, with the other arguments given to strata")
	flag.StringVar(&custom.size, "size", "120x36", "its size in cells")
	flag.StringVar(&custom.look, "look", "dark", "dark, light or plain")
	flag.StringVar(&custom.keys, "keys", "", "the keys to press first")
	flag.Parse()
	if custom.args = flag.Args(); custom.out != "" {
		shots = []shot{custom}
	}
	if err := takeAll(); err != nil {
		log.Fatal(err)
	}
}

func takeAll() (err error) {
	folder, err := os.MkdirTemp("", "screenshots")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	binary := filepath.Join(folder, "strata")
	if said, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	p, err := newPainter()
	for _, s := range shots {
		if err == nil {
			err = s.take(binary, p)
		}
	}
	return err
}

func (s shot) take(binary string, p *painter) error {
	var width, height int
	if _, err := fmt.Sscanf(s.size, "%dx%d", &width, &height); err != nil {
		return fmt.Errorf("size %q: %w", s.size, err)
	}
	command, look := exec.Command(binary, s.args...), looks[s.look]
	command.Env = look.environment
	t, err := terminal.Start(command, width, height, look.background)
	if err != nil {
		return err
	}
	var frames []*image.RGBA
	t.Settle()
	for keys := range strings.SplitSeq(s.keys, "|") {
		if err := t.Press(keys); err != nil {
			return err
		}
		t.Settle()
		frames = append(frames, p.paint(t.Cells(), look))
	}
	_ = t.Press("ctrl+c") // a command has ended already
	var encoded bytes.Buffer
	return errors.Join(t.Wait(), png.Encode(&encoded, frames[len(frames)-1]), os.WriteFile(s.out, encoded.Bytes(), 0o644))
}
