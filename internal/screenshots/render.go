package main

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"os"
	"os/exec"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const cellWidth, cellHeight, baseline, margin, fontSize = 10, 21, 16, 14, 16.6

// painter draws terminal cells. Each list of faces is tried in order for a glyph.
type painter struct{ regular, bold []font.Face }

func newPainter() (*painter, error) {
	var p painter
	for _, family := range []string{"JetBrains Mono", "DejaVu Sans Mono", "DejaVu Sans", "Droid Sans Fallback"} {
		for style, faces := range map[string]*[]font.Face{"regular": &p.regular, "bold": &p.bold} {
			face, err := loadFace(family + ":" + style)
			if err != nil {
				return nil, fmt.Errorf("font %s: %w", family, err)
			}
			*faces = append(*faces, face)
		}
	}
	return &p, nil
}

func loadFace(pattern string) (font.Face, error) {
	path, err := exec.Command("fc-match", "--format=%{file}", pattern).Output()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(string(path))
	if err != nil {
		return nil, err
	}
	parsed, err := opentype.Parse(data)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
}

func (p *painter) paint(rows [][]uv.Cell, look look) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, len(rows[0])*cellWidth+2*margin, len(rows)*cellHeight+2*margin))
	fill(picture, picture.Bounds(), look.background)
	for y, row := range rows {
		for x, cell := range row {
			corner := image.Pt(margin+x*cellWidth, margin+y*cellHeight)
			p.paintCell(picture, image.Rectangle{corner, corner.Add(image.Pt(cell.Width*cellWidth, cellHeight))}, cell, look)
		}
	}
	return picture
}

func (p *painter) paintCell(picture *image.RGBA, box image.Rectangle, cell uv.Cell, look look) {
	ink, paper := look.text, look.background
	if cell.Style.Fg != nil {
		ink = cell.Style.Fg
	}
	if cell.Style.Bg != nil {
		paper = cell.Style.Bg
	}
	if cell.Style.Attrs&uv.AttrReverse != 0 {
		ink, paper = paper, ink
	}
	if cell.Style.Attrs&uv.AttrFaint != 0 {
		ink = mix(ink, paper, 0.55)
	}
	fill(picture, box, paper)
	if cell.Style.Underline != 0 {
		fill(picture, image.Rect(box.Min.X, box.Max.Y-2, box.Max.X, box.Max.Y-1), ink)
	}
	if cell.Content == "" || paintShape(picture, box, []rune(cell.Content)[0], ink, paper) {
		return
	}
	faces := p.regular
	if cell.Style.Attrs&uv.AttrBold != 0 {
		faces = p.bold
	}
	for _, face := range faces {
		if advance, ok := face.GlyphAdvance([]rune(cell.Content)[0]); ok {
			at := fixed.P(box.Min.X+(box.Dx()-advance.Round())/2, box.Min.Y+baseline)
			(&font.Drawer{Dst: picture, Src: image.NewUniform(ink), Face: face, Dot: at}).DrawString(cell.Content)
			return
		}
	}
}

// arms says which edges of its cell a line-drawing character reaches.
var arms = map[rune]string{
	'─': "lr", '│': "ud", '╭': "rd", '╮': "ld", '╰': "ru", '╯': "lu", '├': "udr", '┤': "udl", '└': "ru", '┼': "udlr",
	'━': "lr", '┃': "ud", '┏': "rd", '┓': "ld", '┗': "ru", '┛': "lu",
}

// paintShape draws lines and blocks to the very edges of the cell, as terminals do and fonts do not.
func paintShape(picture *image.RGBA, box image.Rectangle, r rune, ink, paper color.Color) bool {
	x, y := box.Min.X+cellWidth/2, box.Min.Y+cellHeight/2
	switch reach := arms[r]; {
	case r >= '█' && r <= '▏':
		fill(picture, image.Rect(box.Min.X, box.Min.Y+3, box.Min.X+(cellWidth*int('▐'-r)+7)/8, box.Max.Y-3), ink)
	case r >= '░' && r <= '▓':
		fill(picture, image.Rect(box.Min.X, box.Min.Y+3, box.Max.X, box.Max.Y-3), mix(ink, paper, float64(r-'▐')/4))
	case r >= '╭' && r <= '╰':
		paintCorner(picture, box, x, y, reach, ink, paper)
	case reach != "":
		thick := 1 + strings.Count("━┃┏┓┗┛", string(r))
		for arm, part := range map[string]image.Rectangle{
			"l": image.Rect(box.Min.X, y, x+thick, y+thick), "r": image.Rect(x, y, box.Max.X, y+thick),
			"u": image.Rect(x, box.Min.Y, x+thick, y+thick), "d": image.Rect(x, y, x+thick, box.Max.Y),
		} {
			if strings.Contains(reach, arm) {
				fill(picture, part, ink)
			}
		}
	default:
		return false
	}
	return true
}

func paintCorner(picture *image.RGBA, box image.Rectangle, x, y int, reach string, ink, paper color.Color) {
	const radius = 4
	across, along := map[byte]int{'l': -1, 'r': 1}[reach[0]], map[byte]int{'u': -1, 'd': 1}[reach[1]]
	for py := box.Min.Y; py < box.Max.Y; py++ {
		for px := box.Min.X; px < box.Max.X; px++ {
			dx, dy := max(radius-(px-x)*across, 0), max(radius-(py-y)*along, 0)
			if cover := 1 - math.Abs(math.Hypot(float64(dx), float64(dy))-radius); cover > 0 {
				picture.Set(px, py, mix(ink, paper, cover))
			}
		}
	}
}

func fill(picture *image.RGBA, box image.Rectangle, c color.Color) {
	draw.Draw(picture, box, image.NewUniform(c), image.Point{}, draw.Src)
}

// mix takes a share of a, and the rest of b.
func mix(a, b color.Color, share float64) color.Color {
	ar, ag, ab, _ := a.RGBA()
	br, bg, bb, _ := b.RGBA()
	blend := func(a, b uint32) uint8 { return uint8((float64(a)*share + float64(b)*(1-share)) / 257) }
	return color.RGBA{blend(ar, br), blend(ag, bg), blend(ab, bb), 0xff}
}
