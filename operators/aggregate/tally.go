package aggregate

import "shoal/operators/vector"

// A tally is one word with a sum above a count, so that a row takes one addition. A batch of values of up to tallyBits fits.
const countBits, tallyBits = 12, 63 - 2*countBits

// fewGroups is the most for which it pays to tally each batch. Each has several tallies, so that rows of one group need not wait for each other.
const fewGroups, lanes = 64, 4

// addIntegers takes values of up to tallyBits.
func addIntegers[T vector.Integer](totals []exactTotal, groups []int32, values []T, nulls []uint8, rows []int32) {
	switch {
	case len(totals) == 1:
		totals[0].addTally(tallyAll(values, nulls, rows))
	case len(totals) <= fewGroups && len(rows) > 2*lanes*len(totals):
		var tallies [fewGroups * lanes]int64
		tallyGroups(&tallies, groups, values, nulls, rows)
		for i, tally := range tallies[:lanes*len(totals)] {
			totals[i/lanes].addTally(tally)
		}
	default:
		addEach(totals, groups, values, nulls, rows)
	}
}

func (t *exactTotal) addTally(tally int64) { t.add(tally>>countBits, tally&(1<<countBits-1)) }

func tallyAll[T vector.Integer](values []T, nulls []uint8, rows []int32) (tally int64) {
	if nulls == nil {
		for _, row := range rows {
			tally += int64(values[row])
		}
		return tally<<countBits + int64(len(rows))
	}
	nulls = nulls[:len(values)]
	for _, row := range rows {
		tally += (int64(values[row])<<countBits + 1) & (int64(nulls[row]) - 1)
	}
	return tally
}

func tallyGroups[T vector.Integer](tallies *[fewGroups * lanes]int64, groups []int32, values []T, nulls []uint8, rows []int32) {
	groups = groups[:len(rows)]
	if nulls == nil {
		for i, row := range rows {
			tallies[uint8(int(groups[i])*lanes+i&(lanes-1))] += int64(values[row])<<countBits + 1
		}
		return
	}
	nulls = nulls[:len(values)]
	for i, row := range rows {
		tallies[uint8(int(groups[i])*lanes+i&(lanes-1))] += (int64(values[row])<<countBits + 1) & (int64(nulls[row]) - 1)
	}
}

func addEach[T vector.Integer](totals []exactTotal, groups []int32, values []T, nulls []uint8, rows []int32) {
	groups = groups[:len(rows)]
	if nulls == nil {
		for i, row := range rows {
			totals[groups[i]].add(int64(values[row]), 1)
		}
		return
	}
	nulls = nulls[:len(values)]
	for i, row := range rows {
		keep := int64(nulls[row]) - 1
		totals[groups[i]].add(int64(values[row])&keep, -keep)
	}
}
