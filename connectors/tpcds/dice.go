package tpcds

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Dice make random numbers that are functions of a key: rows with one key get
// the same values. Each number is independent of the others, and is decided by
// the name of the dice and by how many they made before it.
type dice struct {
	key  *number
	seed uint64
}

func newDice(name string, key *number) *dice { return &dice{key, xxh3.HashString(name)} }

// mix is the output function of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// between returns any value from least to most, each as likely.
func (d *dice) between(least, most int64) *number {
	d.seed = mix(d.seed + 1)
	seed, count := d.seed, uint64(most-least+1)
	x := formula(least, most, []*number{d.key}, func(out []int64, args [][]int64) {
		for i, key := range args[0] {
			offset, _ := bits.Mul64(mix(uint64(key)*0x9e3779b97f4a7c15+seed), count)
			out[i] = least + int64(offset)
		}
	})
	x.distinct = max(1, -float64(count)*math.Expm1(-d.key.distinct/float64(count)))
	return x
}

func (d *dice) below(n int64) *number { return d.between(0, n-1) }

// noise returns 62 random bits.
func (d *dice) noise() *number { return d.below(1 << 62) }

// skewed is like below, but the lower a value, the likelier.
func (d *dice) skewed(n int64) *number {
	return d.below(n).combine(d.below(n), 0, n-1, func(a, b int64) int64 { return min(a, b) })
}

// chance is 1 in the given percentage of cases, and otherwise 0.
func (d *dice) chance(percent float64) *number {
	limit := int64(percent * 100)
	return d.below(100 * 100).test(func(a int64) bool { return a < limit })
}

// deal returns values below n that differ for each turn of one key. There are no more than turns turns, nor turns than n.
func (d *dice) deal(turn *number, turns, n int64) *number {
	return d.below(n).plus(turn.times(d.between(1, n/turns))).mod(n)
}
