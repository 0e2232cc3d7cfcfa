package figure

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"gomon/aggregate"
)

// zoom gives over 300 dots per inch across a page.
const zoom = 3

// PNG writes the figure as pixels.
func PNG(w io.Writer, m *aggregate.Matrix, o Options) error {
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: fontSize, DPI: 72 * zoom})
	if err != nil {
		return err
	}
	c := raster{image.NewRGBA(image.Rect(0, 0, width*zoom, height*zoom)), face}
	draw(c, m, o)
	return png.Encode(w, c.pixels)
}

type raster struct {
	pixels *image.RGBA
	face   font.Face
}

func pixel(units float64) int { return int(math.Round(units * zoom)) }

func (r raster) fill(x, y, w, h float64, c color.RGBA) {
	// The last bin can be a single rank of many thousands, and must still show.
	area := image.Rect(min(pixel(x), pixel(x+w)-1), min(pixel(y), pixel(y+h)-1), pixel(x+w), pixel(y+h))
	xdraw.Draw(r.pixels, area, image.NewUniform(c), image.Point{}, xdraw.Src)
}

func (r raster) text(x, y float64, a anchor, text string) {
	pen := font.Drawer{Dst: r.pixels, Src: image.NewUniform(ink), Face: r.face, Dot: fixed.P(pixel(x), pixel(y))}
	pen.Dot.X -= fixed.Int26_6(float64(a) * float64(pen.MeasureString(text)))
	pen.DrawString(text)
}

// upright writes around the origin of a strip, and turns the strip into place.
func (r raster) upright(x, y float64, text string) {
	strip := raster{image.NewRGBA(image.Rect(pixel(-side/2), pixel(-fontSize), pixel(side/2), pixel(fontSize))), r.face}
	strip.text(0, 0, middle, text)
	xdraw.NearestNeighbor.Transform(r.pixels, f64.Aff3{0, 1, x * zoom, -1, 0, y * zoom}, strip.pixels, strip.pixels.Rect, xdraw.Over, nil)
}
