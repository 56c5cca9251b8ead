package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
)

// The chart's measures, in pixels.
const (
	chartWidth = 960.0
	plotHeight = 260.0
	plotLeft   = 50.0
	plotRight  = chartWidth - 10
	plotTop    = 60.0
	plotBottom = plotTop + plotHeight
)

// chart draws a bar for each query and rival as SVG. It rises from 1× on a logarithmic scale, or falls where Shoal loses.
func (r *report) chart(title string) []byte {
	var svg bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	lowest, highest := r.doublings()
	y := func(doublings float64) float64 { return plotTop + plotHeight*(highest-doublings)/(highest-lowest) }

	line(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" font-family="sans-serif" font-size="12">`, chartWidth, plotBottom+40)
	line(`<rect width="100%%" height="100%%" fill="white"/>`)
	line(`<text x="%g" y="20" font-size="14">%s</text>`, plotLeft, html.EscapeString(title))
	for d := lowest; d <= highest; d++ {
		line(`<path d="M%g %.1fH%g" stroke="#ddd"/>`, plotLeft, y(d), plotRight)
		line(`<text x="%g" y="%.1f" text-anchor="end">%.3g×</text>`, plotLeft-5, y(d)+4, math.Exp2(d))
	}
	slot := (plotRight - plotLeft) / float64(len(r.queries))
	for n, query := range r.queries {
		line(`<text transform="translate(%.1f %g) rotate(-90)" text-anchor="end" dy="0.35em" font-size="%.0f">%s</text>`,
			plotLeft+slot*(float64(n)+0.5), plotBottom+6, min(12, slot), query)
	}
	colours := []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7"}
	width := 0.8 * slot / float64(len(r.tallies))
	for i, t := range r.tallies {
		line(`<g fill="%s">`, colours[i%len(colours)])
		line(`<text x="%g" y="42">■ speedup over %s</text>`, plotLeft+200*float64(i), t.rival)
		for n, query := range r.queries {
			if timing, ok := t.timings[query]; ok {
				end := y(math.Log2(timing.speedup()))
				line(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f"><title>%s: %.2f×</title></rect>`,
					plotLeft+slot*(float64(n)+0.1)+width*float64(i), min(end, y(0)), width, math.Abs(end-y(0)), query, timing.speedup())
			}
		}
		line(`</g>`)
	}
	line(`<path d="M%g %.1fH%g" stroke="black"/>`, plotLeft, y(0), plotRight)
	line(`</svg>`)
	return svg.Bytes()
}

// doublings returns the whole powers of two between which all the speedups lie.
func (r *report) doublings() (lowest, highest float64) {
	lowest, highest = -1, 1
	for _, t := range r.tallies {
		for _, timing := range t.timings {
			d := math.Log2(timing.speedup())
			lowest, highest = min(lowest, math.Floor(d)), max(highest, math.Ceil(d))
		}
	}
	return lowest, highest
}
