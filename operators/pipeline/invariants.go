package pipeline

import (
	"fmt"
	"slices"

	"shoal/operators/vector"
)

// mustBeValid panics if b breaks a promise of package vector.
func mustBeValid(b *vector.Batch) {
	require := func(holds bool, what string) {
		if !holds {
			panic(fmt.Errorf("a batch has %s", what))
		}
	}
	require(b.Len <= vector.BatchRows, "too many rows")
	require(slices.IsSorted(b.Sel) && int(slices.Max(b.Selection())) < b.Len, "a bad selection")
	for _, v := range b.Columns {
		require(v.Len == b.Len, "a column of another length")
		widest := vector.Widest(v.Type)
		require(v.Layout == widest || v.Layout < widest && widest <= vector.Int128, "a layout that its type does not allow")
		if v.Encoding == vector.Dictionary {
			require(v.Dict.Encoding == vector.Flat && v.Dict.Layout == v.Layout && v.Nulls == nil, "a bad dictionary")
			require(len(v.Codes) == v.Len && slices.Min(v.Codes) >= 0 && int(slices.Max(v.Codes)) < v.Dict.Len, "a bad code")
			continue
		}
		values := v.Len
		if v.Encoding == vector.Constant {
			values = 1
		}
		require(v.Nulls == nil || len(v.Nulls) == values, "a NULL mask of the wrong length")
		require(len(v.Offsets) == values+1 || len(v.Data) == values*v.Layout.Width(), "values of the wrong length")
	}
}
