// Command screenshots regenerates screenshots/ from the real binary. Run it from the project's root:
//
//	go run ./internal/screenshots
//	go run ./internal/screenshots -out look.png -size 80x24 -keys 'j l' FILE
//
// It needs fontconfig, and looks best with JetBrains Mono and DejaVu installed.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

const parquet, orc = "testdata/orders.parquet", "testdata/orders.orc"

var shots = []shot{
	{"screenshots/overview.png", "132x30", "dark", []string{parquet}, ""},
	{"screenshots/layout.png", "132x36", "dark", []string{parquet, "--at", "/row_group_0/status/page_0/body/values/run_1/123"}, ""},
	{"screenshots/data.png", "132x28", "dark", []string{parquet}, "3 | : 12345 enter | l l"},
	{"screenshots/record.png", "110x30", "dark", []string{parquet}, "3 | : 4999 enter | $ r | j j"},
	{"screenshots/columns.png", "150x24", "dark", []string{parquet}, "4 | tab | l | j j j j j l"},
	{"screenshots/profile.png", "132x26", "dark", []string{parquet}, "4 | / weight enter | p"},
	{"screenshots/plan.png", "132x22", "dark", []string{parquet}, "5 | f order_id space between space 106000 space and space 107600 space or space order_id space = space 118000 enter | c price enter"},
	{"screenshots/sizes.png", "120x26", "dark", []string{parquet}, "b"},
	{"screenshots/check.png", "110x26", "dark", []string{"sample:flipped.parquet"}, "6"},
	{"screenshots/browser.png", "132x30", "dark", []string{"testdata"}, "/ orders.p enter"},
	{"screenshots/patched-base.png", "150x46", "dark", []string{orc, "--at", "/stripe_0/data/points.DATA/run_0"}, ""},
	{"screenshots/avro.png", "132x36", "dark", []string{"testdata/orders.avro"}, "3 | : 205 enter | l l l l enter"},
	{"screenshots/sequencefile.png", "132x36", "dark", []string{"testdata/seqfile/block_lz4.seq"}, "3 | : 20 enter | l enter"},
	{"screenshots/rcfile.png", "132x36", "dark", []string{"testdata/rcfile/flat.rc", "--schema", "id int, name string, n bigint, x double, day date"}, "3 | : 20 enter | l l l l enter | <"},
	{"screenshots/text.png", "132x32", "dark", []string{"testdata/text/illegal_000000_0", "--schema", "level tinyint, visits int, bytes bigint"}, "3 | j l enter"},
	{"screenshots/encryption.png", "132x34", "dark", []string{"testdata/parquet/encrypted-footer.parquet", "--key=kf=Zm9vdGVyIGtleSAwMTIzNA==", "--at", "/row_group_0/visits/page_0/encrypted_body/tag"}, "k l | j j"},
	{"screenshots/variant.png", "132x34", "dark", []string{"testdata/parquet/variant-spark.parquet", "--at", "/row_group_0/v.value/page_0/values/suffix_bytes/0/0/header"}, ""},
	{"screenshots/tour.png", "110x32", "dark", []string{"learn", "parquet"}, "space | space | space | space | space | space | space | space | space 3 enter | space"},
	{"screenshots/playground.png", "120x30", "dark", []string{"encode"}, "tab | tab"},
	{"screenshots/light.png", "132x36", "light", []string{parquet}, "3 | : 205 enter | l enter"},
	{"screenshots/cell-to-bits.gif", "120x34", "dark", []string{parquet}, " | 3 | : 205 enter | l l | enter | < | > > | > | < < . | . | v"},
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
	if filepath.Ext(s.out) == ".gif" {
		err = gif.EncodeAll(&encoded, animate(frames))
	} else {
		err = png.Encode(&encoded, frames[len(frames)-1])
	}
	return errors.Join(err, t.Wait(), os.WriteFile(s.out, encoded.Bytes(), 0o644))
}

// animate gives each frame a palette of its own commonest colours.
func animate(frames []*image.RGBA) *gif.GIF {
	const hundredthsOfASecond = 170
	var animation gif.GIF
	for _, frame := range frames {
		counts := map[color.RGBA]int{}
		for pixel := range slices.Chunk(frame.Pix, 4) {
			counts[color.RGBA{pixel[0], pixel[1], pixel[2], 0xff}]++
		}
		commonest := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
			return cmp.Or(counts[b]-counts[a], bytes.Compare([]byte{a.R, a.G, a.B}, []byte{b.R, b.G, b.B}))
		})
		var palette color.Palette
		for _, c := range commonest[:min(len(commonest), 256)] {
			palette = append(palette, c)
		}
		paletted := image.NewPaletted(frame.Bounds(), palette)
		draw.Draw(paletted, frame.Bounds(), frame, image.Point{}, draw.Src)
		animation.Image, animation.Delay = append(animation.Image, paletted), append(animation.Delay, hundredthsOfASecond)
	}
	return &animation
}
