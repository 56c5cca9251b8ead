package stages

import (
	"slices"

	"shoal/operators/expr"
)

// A distribution says where a fragment's rows are. The zero distribution has them all on the coordinator.
type distribution struct {
	// spread says that each row is on one of the peers.
	spread bool
	// hash, unless empty, has an entry for each of the keys whose hash chose that peer:
	// the columns that hold the key's value. An entry is empty once no column does.
	hash []expr.ColumnSet
}

// groups reports whether rows that agree on keys are sure to be on one peer.
func (d distribution) groups(keys []expr.Column) bool {
	return !d.spread || d.hashedBy(expr.Refs(keys)) != nil
}

// hashedBy returns, for each key of the hash, its position among keys; or nil if any is not there.
func (d distribution) hashedBy(keys []*expr.Expr) []int {
	var positions []int
	for _, holders := range d.hash {
		at := slices.IndexFunc(keys, func(key *expr.Expr) bool { return holds(holders, key) })
		if at < 0 {
			return nil
		}
		positions = append(positions, at)
	}
	return positions
}

// through returns the distribution after columns are computed by each of the projections.
func (d distribution) through(columns []expr.Column, projections ...[]*expr.Expr) distribution {
	after := distribution{spread: d.spread}
	for _, holders := range d.hash {
		var kept []expr.Column
		for i, column := range columns {
			if !slices.ContainsFunc(projections, func(exprs []*expr.Expr) bool { return !holds(holders, exprs[i]) }) {
				kept = append(kept, column)
			}
		}
		after.hash = append(after.hash, expr.SetOf(kept...))
	}
	return after
}

// equate returns the distribution of rows in which b is known to equal a.
func (d distribution) equate(a, b *expr.Expr) distribution {
	column, ok := b.AsColumn()
	if !ok {
		return d
	}
	d.hash = slices.Clone(d.hash)
	for i, holders := range d.hash {
		if holds(holders, a) {
			d.hash[i] = holders.Union(expr.SetOf(column))
		}
	}
	return d
}

func holds(holders expr.ColumnSet, e *expr.Expr) bool {
	return e.Op == expr.OpColumn && holders.Has(e.Column)
}
