package vector

// A Gatherer takes the same rows of several columns. Columns that shared their codes
// still do, which saves gathering them twice and lets grouping treat them as one key.
// The zero Gatherer is ready for use.
type Gatherer struct {
	taken []*taken
	used  int
}

type taken struct {
	from, result *Vector
	buffer       Buffer
	view         Vector
}

// Reset ends the life of the vectors taken so far, and allows other rows.
func (g *Gatherer) Reset() { g.used = 0 }

// Take is like [Buffer.Take], but its result is valid until Reset.
func (g *Gatherer) Take(v *Vector, rows []int32) *Vector {
	if rows == nil {
		return v
	}
	if g.used == len(g.taken) {
		g.taken = append(g.taken, new(taken))
	}
	earlier, t := g.taken[:g.used], g.taken[g.used]
	g.used++
	t.from = v
	for _, other := range earlier {
		if SameCodes(other.from, v) {
			t.view = Encoded(v.Dict, other.result.Codes)
			t.result = &t.view
			return t.result
		}
	}
	t.result = t.buffer.Take(v, rows)
	return t.result
}
