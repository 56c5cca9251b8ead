package tpcds

import (
	"math/bits"
	"slices"
)

// A number is a formula that gives an integer for each row of a table: a key,
// a day, cents, a truth value or the index of a text. It knows its own bounds,
// from which come a column's statistics and the width of its vectors.
type number struct {
	args []*number
	// fill computes out from the values of args. It is nil for the row number.
	fill        func(out []int64, args [][]int64)
	least, most int64
	distinct    float64 // an estimate
}

// rowNumber counts the rows from 0.
func rowNumber(rows int64) *number { return &number{most: rows - 1, distinct: float64(rows)} }

// formula returns a function of args, taken to have as many values as they and its bounds allow.
func formula(least, most int64, args []*number, fill func(out []int64, args [][]int64)) *number {
	distinct := 1.0
	for _, arg := range args {
		distinct *= arg.distinct
	}
	return &number{args, fill, least, most, min(distinct, float64(most-least+1))}
}

func constant(value int64) *number {
	return formula(value, value, nil, func(out []int64, _ [][]int64) {
		for i := range out {
			out[i] = value
		}
	})
}

// apply returns f(x), which must lie from least to most.
func (x *number) apply(least, most int64, f func(int64) int64) *number {
	return formula(least, most, []*number{x}, func(out []int64, args [][]int64) {
		for i, a := range args[0] {
			out[i] = f(a)
		}
	})
}

// rising is apply for an f that never falls.
func (x *number) rising(f func(int64) int64) *number { return x.apply(f(x.least), f(x.most), f) }

// tabulate is apply for an x of few values, at each of which f is called just once.
func (x *number) tabulate(f func(int64) int64) *number {
	first, results := x.least, make([]int64, x.most-x.least+1)
	for i := range results {
		results[i] = f(first + int64(i))
	}
	values := slices.Compact(slices.Sorted(slices.Values(results)))
	y := x.apply(values[0], values[len(values)-1], func(a int64) int64 { return results[a-first] })
	y.distinct = min(x.distinct, float64(len(values)))
	return y
}

// test is 1 where holds is true of x, and 0 elsewhere.
func (x *number) test(holds func(int64) bool) *number {
	return x.apply(0, 1, func(a int64) int64 {
		if holds(a) {
			return 1
		}
		return 0
	})
}

func (x *number) is(values ...int64) *number {
	return x.test(func(a int64) bool { return slices.Contains(values, a) })
}

func (x *number) shift(by int64) *number { return x.rising(func(a int64) int64 { return a + by }) }

func (x *number) scale(by int64) *number { return x.rising(func(a int64) int64 { return a * by }) }

func (x *number) div(by int64) *number { return x.rising(func(a int64) int64 { return a / by }) }

func (x *number) mod(by int64) *number {
	return x.apply(0, min(x.most, by-1), func(a int64) int64 { return a % by })
}

// stretch spreads x, which counts from 0, evenly over the numbers below n.
func (x *number) stretch(n int64) *number {
	count := uint64(x.most + 1)
	return x.rising(func(a int64) int64 {
		hi, lo := bits.Mul64(uint64(a), uint64(n))
		quotient, _ := bits.Div64(hi, lo, count)
		return int64(quotient)
	})
}

// combine returns f(x, y), which must lie from least to most.
func (x *number) combine(y *number, least, most int64, f func(a, b int64) int64) *number {
	return formula(least, most, []*number{x, y}, func(out []int64, args [][]int64) {
		for i, a := range args[0] {
			out[i] = f(a, args[1][i])
		}
	})
}

func (x *number) plus(y *number) *number {
	return x.combine(y, x.least+y.least, x.most+y.most, func(a, b int64) int64 { return a + b })
}

func (x *number) minus(y *number) *number {
	return x.combine(y, x.least-y.most, x.most-y.least, func(a, b int64) int64 { return a - b })
}

// without is x minus y, but never below 0.
func (x *number) without(y *number) *number {
	return x.combine(y, 0, x.most, func(a, b int64) int64 { return max(0, a-b) })
}

// times multiplies numbers that are never negative.
func (x *number) times(y *number) *number {
	return x.combine(y, x.least*y.least, x.most*y.most, func(a, b int64) int64 { return a * b })
}

// percent is y percent of x, rounded down. Neither is ever negative.
func (x *number) percent(y *number) *number {
	return x.combine(y, x.least*y.least/100, x.most*y.most/100, func(a, b int64) int64 { return a * b / 100 })
}

// either is x where the condition is 1 and y where it is 0.
func either(condition, x, y *number) *number {
	z := formula(min(x.least, y.least), max(x.most, y.most), []*number{condition, x, y}, func(out []int64, args [][]int64) {
		for i, c := range args[0] {
			out[i] = args[1][i]*c + args[2][i]*(1-c)
		}
	})
	z.distinct = min(z.distinct, max(x.distinct, y.distinct, 2))
	return z
}

// digits returns the digits of x in a mixed radix, the fastest first.
func (x *number) digits(radixes ...int64) (digits []*number) {
	for _, radix := range radixes {
		digits, x = append(digits, x.mod(radix)), x.div(radix)
	}
	return digits
}
