package functions

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate/centroid"
	"shoal/operators/aggregate/hyperloglog"
	"shoal/operators/aggregate/minhash"
)

// sampleSketch returns a stored sketch of n values.
func sampleSketch(t types.Type, n int) []byte {
	r, sketch := rand.New(rand.NewPCG(uint64(n), 0)), hyperloglog.Empty(nil, 5)
	var set minhash.Digest
	digest := centroid.Digest{Least: -1, Greatest: float64(n), Size: centroid.DefaultSize}
	for i := range n {
		sketch = sketch.With(hyperloglog.Coupon(r.Uint64() >> (30 * (i % 2))))
		set.Entries = append(set.Entries, minhash.Entry{Hash: r.Int64(), Count: 1})
		digest.Points = append(digest.Points, centroid.Point{Mean: float64(i), Weight: float64(1 + i%3)})
	}
	switch {
	case t.HasQuantiles():
		return digest.Append(nil, t)
	case t == types.SetDigest:
		return set.Settled().Append(nil)
	}
	return sketch.Append(nil)
}

var storedTypes = []types.Type{types.HyperLogLog, types.SetDigest, types.TDigest, types.QDigest(types.BigInt)}

// restored parses a sketch and stores it again. It fails the test if the sketch gives an impossible answer.
func restored(t *testing.T, as types.Type, stored []byte) ([]byte, error) {
	switch as {
	case types.HyperLogLog:
		s, err := hyperloglog.Parse(stored)
		if err != nil {
			return nil, err
		}
		if s.Estimate() < 0 || s.Dense().Estimate() < 0 {
			t.Errorf("%x has a negative cardinality", stored)
		}
		return s.Append(nil), nil
	case types.SetDigest:
		d, err := minhash.Parse(stored)
		if err != nil {
			return nil, err
		}
		if minhash.Jaccard(d, d) != 1 || minhash.Intersection(d, d) != d.Cardinality() {
			t.Errorf("%x differs from itself", stored)
		}
		return d.Append(nil), nil
	}
	var d centroid.Digest
	if err := d.Parse(stored, as); err != nil {
		return nil, err
	}
	for _, x := range []float64{d.Step(0.5), centroid.Quantile(d.Points, d.Least, d.Greatest, 0.5)} {
		if slack := 1e-9 * math.Abs(x); !(x+slack >= d.Least && x-slack <= d.Greatest) {
			t.Errorf("%x has the median %v, outside its range", stored, x)
		}
	}
	return d.Append(nil, as), nil
}

// checkStored holds any bytes to being either refused, or a sketch that can be stored and read again.
func checkStored(t *testing.T, stored []byte) {
	for _, as := range storedTypes {
		again, err := restored(t, as, stored)
		if err == nil {
			if _, err = restored(t, as, again); err != nil {
				t.Errorf("%x is read as %s, but not once stored again: %v", stored, as, err)
			}
		} else if sqlerr.From(err).Code != sqlerr.InvalidCast {
			t.Errorf("%x as %s gives %v", stored, as, err)
		}
	}
}

func TestDamagedSketches(t *testing.T) {
	for _, as := range storedTypes {
		for _, n := range []int{1, 4, 20} {
			stored := sampleSketch(as, n)
			if again, err := restored(t, as, stored); !slices.Equal(again, stored) {
				t.Errorf("the %s %x comes back as %x, with %v", as, stored, again, err)
			}
			for i := range stored {
				if _, err := restored(t, as, stored[:i]); err == nil {
					t.Errorf("the %s %x is read from its first %d bytes", as, stored, i)
				}
				for _, flipped := range []byte{0x01, 0x40, 0xff} {
					stored[i] ^= flipped
					checkStored(t, stored)
					stored[i] ^= flipped
				}
			}
		}
	}
}

func FuzzStoredSketch(f *testing.F) {
	for _, as := range storedTypes {
		f.Add(sampleSketch(as, 2))
		f.Add(sampleSketch(as, 20))
	}
	f.Fuzz(checkStored)
}
