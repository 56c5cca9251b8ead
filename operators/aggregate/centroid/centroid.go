// Package centroid summarizes a distribution by weighted points, in memory that its caller provides.
//
// [Compress] and [Quantile] are the t-digest of Dunning and Ertl, and [Clusterer] is
// the streaming histogram of Ben-Haim and Tom-Tov. All take points in the order of [Sort].
package centroid

import (
	"math"
	"slices"
)

// The default and the greatest size for [Compress]. A quantile's rank is off by less than 2 over the size.
const (
	DefaultSize = 200
	MostSize    = 100_000
)

// A Point stands for values by their mean, which is finite, and their weight.
type Point struct{ Mean, Weight float64 }

func (p *Point) absorb(q Point) {
	p.Weight += q.Weight
	if share := q.Weight / p.Weight; p.Mean != q.Mean {
		p.Mean = p.Mean*(1-share) + q.Mean*share
	}
}

// Sort orders points by their means.
func Sort(points []Point) {
	slices.SortFunc(points, func(a, b Point) int {
		switch {
		case a.Mean < b.Mean:
			return -1
		case a.Mean > b.Mean:
			return +1
		}
		return 0
	})
}

func weightOf(points []Point) (total float64) {
	for _, p := range points {
		total += p.Weight
	}
	return total
}

// Compress merges neighbours in place until there are about size, and never twice as many.
// Points stay light near the ends, where quantiles must be most exact.
func Compress(points []Point, size float64) []Point {
	total, before, kept := weightOf(points), 0.0, points[:1]
	for _, p := range points[1:] {
		last := &kept[len(kept)-1]
		share, from := (last.Weight+p.Weight)/total, before/total
		if width := share * size / math.Pi; width*width <= min(from*(1-from), (from+share)*(1-from-share)) {
			last.absorb(p)
		} else {
			before, kept = before+last.Weight, append(kept, p)
		}
	}
	return kept
}

// Quantile estimates the value below which lies a share of the weight. It joins the middles of
// the points with lines, but a point of weight 1 is a true value, and so are the two extremes.
func Quantile(points []Point, least, greatest, share float64) float64 {
	total := weightOf(points)
	wanted := share * total
	switch {
	case wanted < 1:
		return least
	case wanted >= total-1:
		return greatest
	}
	rank, value, before := 1.0, least, 0.0 // the last known place on the curve
	towards := func(nextRank, next float64) float64 {
		p := Point{value, nextRank - wanted}
		p.absorb(Point{next, wanted - rank})
		return p.Mean
	}
	for _, p := range points {
		from, to := before+p.Weight/2, before+p.Weight/2
		if p.Weight == 1 {
			from, to = before, before+1
		}
		switch {
		case wanted < from:
			return towards(from, p.Mean)
		case wanted < to:
			return p.Mean
		}
		rank, value, before = to, p.Mean, before+p.Weight
	}
	return towards(total-1, greatest)
}
