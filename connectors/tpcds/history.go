package tpcds

// A dimension that keeps history has a row for each revision of each entity.
// Every six rows hold three entities, with one, two and three revisions.
const (
	firstRevision = 2450749 // 1997-10-27
	oneThird      = 2451480 // 1999-10-28
	halfway       = 2451845 // 2000-10-27
	twoThirds     = 2452210 // 2001-10-27
)

// revisions describes each of the six rows: the first row of its entity, and
// the days from which it and the next revision hold. The latest has no next.
var revisions = [6]struct{ first, start, next int64 }{
	{0, firstRevision, 0},
	{1, firstRevision, halfway}, {1, halfway, 0},
	{3, firstRevision, oneThird}, {3, oneThird, twoThirds}, {3, twoThirds, 0},
}

// entities returns how many entities have a revision in a dimension of the given size.
func entities(rows int64) int64 { return rows/6*3 + [6]int64{0, 1, 2, 2, 3, 3}[rows%6] }

// history declares the keys and dates with which such a dimension begins. It
// returns the number in the business key, which all revisions of an entity share.
func (t *table) history(noun string) *number {
	place := t.row.mod(6)
	id := t.row.rising(func(row int64) int64 { return row - row%6 + revisions[row%6].first + 1 })
	id.distinct = float64(entities(t.rows))
	latest := t.row.test(func(row int64) bool { return revisions[row%6].next == 0 || row == t.rows-1 })

	t.key(noun+"_sk", t.row.shift(1))
	t.id(noun+"_id", id)
	t.date("rec_start_date", place.tabulate(func(i int64) int64 { return revisions[i].start }))
	t.date("rec_end_date", place.tabulate(func(i int64) int64 { return max(revisions[i].next, oneThird) - 1 })).null = latest
	return id
}

// revisionOf returns the key of the row that describes an entity, counted from 0, on a day.
func (s scale) revisionOf(dimension string, entity, day *number) *number {
	rows := s.rows(dimension)
	return entity.combine(day, 1, rows, func(entity, day int64) int64 {
		place := [3]int64{0, 1, 3}[entity%3]
		for revisions[place].next != 0 && day >= revisions[place].next {
			place++
		}
		return min(entity/3*6+place+1, rows)
	})
}

// anyOn returns the key of a random entity of a dimension, as it was on a day.
func (s scale) anyOn(d *dice, dimension string, day *number) *number {
	return s.revisionOf(dimension, d.below(entities(s.rows(dimension))), day)
}
