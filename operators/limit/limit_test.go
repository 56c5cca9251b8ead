package limit

import (
	"math"
	"math/rand/v2"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/vector/vectortest"
)

func TestWorkersTogetherPassExactlyTheCount(t *testing.T) {
	r, columns := rand.New(rand.NewPCG(1, 1)), []types.Type{types.BigInt}
	batches := vectortest.Batches(r, columns, vectortest.Table(r, columns, 5000, 100))
	for _, c := range [][3]int64{{0, 0, 0}, {0, 1, 1}, {7, 3000, 3000}, {4990, 20, 10}, {10, -1, 4990}, {10, math.MaxInt64, 4990}, {6000, 1, 0}} {
		for range 20 {
			if got := len(pipelinetest.Rows(t, pipelinetest.Source(batches), New(c[0], c[1]))); int64(got) != c[2] {
				t.Fatalf("OFFSET %d LIMIT %d gave %d rows", c[0], c[1], got)
			}
		}
	}
}
