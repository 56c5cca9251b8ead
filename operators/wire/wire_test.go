package wire

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"weak"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

var mixed = []types.Type{types.BigInt, types.Varchar, types.Double, types.Boolean}

// Whatever passes the checksum, each row of a batch that decodes can be read.
func TestDecoderChecksWhatItIsGiven(t *testing.T) {
	r, refused := rand.New(rand.NewPCG(3, 0)), 0
	for range 3000 {
		batch := vectortest.Batches(r, mixed, vectortest.Table(r, mixed, 20, 2))[0]
		if batch.Rows() == 0 {
			continue
		}
		out := (&Encoder{Dictionaries: 1 << 20}).Append(nil, batch)
		out[r.IntN(len(out))] = byte(r.IntN(1 << r.IntN(9)))
		d := Decoder{Account: memory.NewPool(1 << 30).Open(0), Columns: mixed}
		if b, err := d.Decode(out); err == nil {
			vectortest.Rows(b)
		} else if refused++; !sqlerr.Is(err, sqlerr.CorruptData) {
			t.Fatal(err)
		}
	}
	if refused == 0 {
		t.Error("no damaged batch was refused")
	}
}

func TestEncoderKeepsNoDictionaryAlive(t *testing.T) {
	e, dict := &Encoder{Dictionaries: 1 << 20}, vector.FromValues(types.Varchar, types.StringValue("a"))
	e.Append(nil, &vector.Batch{Columns: []*vector.Vector{new(vector.Encoded(dict, []int32{0, 0}))}, Len: 2})
	seen := weak.Make(dict)
	if runtime.GC(); seen.Value() != nil || e.defined != 1 {
		t.Errorf("%d dictionaries were sent, and this one is kept: %v", e.defined, seen.Value())
	}
}

func BenchmarkEncodeAndDecode(b *testing.B) {
	r := rand.New(rand.NewPCG(4, 0))
	columns, batch := mixed[:3], &vector.Batch{Len: vector.BatchRows}
	for _, t := range columns {
		batch.Columns = append(batch.Columns, vector.FromValues(t, vectortest.Values(r, t, batch.Len, 1<<20)...))
	}
	e, d, out := Encoder{Dictionaries: 1 << 20}, Decoder{Columns: columns}, []byte(nil)
	b.SetBytes(int64(batch.Size()))
	for b.Loop() {
		out = e.Append(out[:0], batch)
		if _, err := d.Decode(out); err != nil {
			b.Fatal(err)
		}
	}
}
