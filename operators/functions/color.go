package functions

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"shoal/catalog/types"
	"shoal/operators/functions/javafmt"
	"shoal/operators/vector"
)

func colorFunctions() []function {
	return []function{
		{is: "color(varchar) color", run: map1(parseColor), fails: always,
			does: "Reads #rgb or the name of one of a terminal's eight colors, or blends two RGB colors by a fraction or by a value's place in a range."},
		{is: "color(double, color, color) color", run: blendColors, fails: always},
		{is: "color(double, double, double, color, color) color", run: blendColors, fails: always},
		{is: "rgb(bigint, bigint, bigint) color", does: "Gives the color of so much red, green and blue, each from 0 to 255.", run: map3(colorOf), fails: always},
		{is: "render(boolean) varchar", run: build1(renderTruth),
			does: "Writes a value in a color with a terminal's escape codes, or a boolean as a green tick or a red cross."},
		{is: "render(bigint, color) varchar", run: render(func(to []byte, x int64) []byte { return strconv.AppendInt(to, x, 10) })},
		{is: "render(double, color) varchar", run: render(func(to []byte, x float64) []byte { return javafmt.AppendFloat(to, x, 64) })},
		{is: "render(varchar, color) varchar", run: render(func(to []byte, s string) []byte { return append(to, s...) })},
		{is: "bar(double, bigint) varchar", run: bar, fails: always,
			does: "Draws a bar over a share of a width, in colors that run from red to green unless told others."},
		{is: "bar(double, bigint, color, color) varchar", run: bar, fails: always},
	}
}

// terminalColors are in the order of their codes.
var terminalColors = []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}

const (
	resetColor = "\x1b[0m"
	errNotRGB  = badArgument("only RGB colors can be blended")
)

type rgb [3]byte

func (c rgb) String() string { return "#" + hex.EncodeToString(c[:]) }

func rgbOf(color string) (c rgb, ok bool) {
	if len(color) != len("#rrggbb") || color[0] != '#' {
		return c, false
	}
	_, err := hex.Decode(c[:], types.BytesOf(color[1:]))
	return c, err == nil
}

func parseColor(_ *Call, s string) (string, error) {
	if s = strings.ToLower(s); slices.Contains(terminalColors, s) {
		return s, nil
	}
	if len(s) == len("#rgb") {
		if c, ok := rgbOf(string([]byte{s[0], s[1], s[1], s[2], s[2], s[3], s[3]})); ok {
			return c.String(), nil
		}
	}
	return "", badArgument("a color is #rgb, or one of " + strings.Join(terminalColors, ", "))
}

func colorOf(_ *Call, red, green, blue int64) (string, error) {
	if uint64(red|green|blue) > math.MaxUint8 {
		return "", badArgument("red, green and blue must be from 0 to 255")
	}
	return rgb{byte(red), byte(green), byte(blue)}.String(), nil
}

// appendEscape appends the code that selects the nearest of a terminal's 256 colors.
func appendEscape(to []byte, color string) []byte {
	code := max(0, slices.Index(terminalColors, color))
	if c, ok := rgbOf(color); ok {
		code = 16 + int(c[0])*6/256*36 + int(c[1])*6/256*6 + int(c[2])*6/256
	}
	return fmt.Appendf(to, "\x1b[38;5;%dm", code)
}

func render[T scalar](appendValue func([]byte, T) []byte) kernel {
	return build2(func(_ *Call, out []byte, value T, color string) ([]byte, error) {
		return append(appendValue(appendEscape(out, color), value), resetColor...), nil
	})
}

func renderTruth(_ *Call, out []byte, truth int64) ([]byte, error) {
	if truth != 0 {
		return append(appendEscape(out, "green"), "✓"+resetColor...), nil
	}
	return append(appendEscape(out, "red"), "✗"+resetColor...), nil
}

// hsv returns the hue, the saturation and the value of c, each from 0 to 1.
func (c rgb) hsv() [3]float32 {
	most := slices.Max(c[:])
	spread := float32(most - slices.Min(c[:]))
	if spread == 0 {
		return [3]float32{2: float32(most) / 255}
	}
	top := slices.Index(c[:], most)
	lack := func(i int) float32 { return float32(most-c[(top+i)%3]) / spread }
	hue := (float32(2*top) + lack(2) - lack(1)) / 6
	if hue < 0 {
		hue++
	}
	return [3]float32{hue, spread / float32(most), float32(most) / 255}
}

// blend goes a fraction of the way between two colors by hue, saturation and value. As in Trino, it computes in 32 bits, and NaN gives black.
func blend(fraction float64, low, high string) (string, error) {
	from, ok := rgbOf(low)
	to, also := rgbOf(high)
	if !ok || !also {
		return "", errNotRGB
	}
	if math.IsNaN(fraction) {
		return rgb{}.String(), nil
	}
	mix := from.hsv()
	for i, end := range to.hsv() {
		mix[i] += float32(float32(min(max(fraction, 0), 1)) * (end - mix[i]))
	}
	sixths, saturation, value := float32(mix[0]*6), mix[1], mix[2]
	sector := int(sixths)
	within := sixths - float32(sector)
	// Round the circle of hues, each of red, green and blue is full, falls, is least, and rises.
	dimming := [6]float32{0, within, 1, 1, 1 - within, 0}
	var c rgb
	for i := range c {
		c[i] = byte(float32(value*(1-float32(saturation*dimming[(sector+6-2*i)%6]))*255) + 0.5)
	}
	return c.String(), nil
}

func blendColors(c *Call) (*vector.Vector, error) {
	number := func(arg, row int) float64 { return c.args[arg].borrowed(row).Float }
	return each(c, func(row int) (string, error) {
		fraction, last := number(0, row), len(c.args)-1
		if last == 4 {
			fraction = (fraction - number(1, row)) / (number(2, row) - number(1, row))
		}
		return blend(fraction, c.textOr(last-1, row, ""), c.textOr(last, row, ""))
	})
}

func bar(c *Call) (*vector.Vector, error) {
	const mostWidth = 10_000
	shares, widths := read[float64](c, 0), read[int64](c, 1)
	return buildEach(c, func(out []byte, row int) ([]byte, error) {
		width, filled := max(0, at(widths, row)), int64(0)
		if width > mostWidth {
			return nil, badArgument("a bar is at most 10,000 wide")
		}
		for ; filled < width && float64(filled+1) <= at(shares, row)*float64(width); filled++ {
			color, err := blend(float64(filled)/float64(width-1), c.textOr(2, row, "#ff0000"), c.textOr(3, row, "#00ff00"))
			if err != nil {
				return nil, err
			}
			out = append(appendEscape(out, color), "█"...)
		}
		return append(append(out, resetColor...), strings.Repeat(" ", int(width-filled))...), nil
	})
}
