//go:build !amd64

package kernels

// Without assembly no block is done, and the portable twins do everything.

func selectRangeBlocks[T Integer]([]int32, []T, []bool, T, T, bool) (n, done int) { return 0, 0 }

func widenBlocks[T Integer]([]int64, []T) int         { return 0 }
func magnitudeBlocks([]int64) (seen uint64, done int) { return 0, 0 }
func affineBlocks(_, _ []int64, _, _ int64) int       { return 0 }
func addBlocks(_, _, _ []int64) int                   { return 0 }
func subtractBlocks(_, _, _ []int64) int              { return 0 }
func multiplyBlocks(_, _, _ []int64) int              { return 0 }
func orBlocks(_, _, _ []bool) int                     { return 0 }

func findPair(_ []byte, _, _ byte, _ int) (skipped int, found bool) { return 0, false }
