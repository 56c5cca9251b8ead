package parquet

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/connectors/formats/parquet/parquettest"
	"shoal/connectors/sieve"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// FuzzDecoder reads any bytes as a file. That gives well-formed values or an error that names it, in bounded memory.
func FuzzDecoder(f *testing.F) {
	for seed := range uint64(3 * len(kinds())) {
		r, k := rand.New(rand.NewPCG(seed, 5)), kinds()[int(seed)%len(kinds())]
		flat := parquettest.Encode(f, []parquettest.Column{parquettest.RandomColumn(r, "c", k.leaf, 40, k.value)}, parquettest.RandomLayout(r, 40)...)
		f.Add(withoutChecksums(f, flat))
		if seed%2 == 0 {
			nested, _, _ := parquettest.RandomNested(r, 3, 6)
			f.Add(nested.Encode(f))
		}
	}
	f.Add(parquettest.Raw{Schema: "repeated fixed(12) x (INTERVAL);", Rows: 1, Leaves: [][]slot{{{Definition: 1, Plain: words(1, 2, 3)}}}}.Encode(f))
	for _, data := range lzoFiles(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 16 << 20
		var before, after runtime.MemStats
		d := &Decoder{Account: memory.NewPool(limit).Open(0)}
		runtime.ReadMemStats(&before)
		if err := sample(d, data); err != nil && (sqlerr.Is(err, sqlerr.Internal) || !strings.Contains(err.Error(), "some.parquet")) {
			t.Fatalf("%v\n%s", err, sqlerr.From(err).Stack)
		}
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(16*limit+2000*len(data)) {
			t.Fatalf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
		}
		if used, _ := d.Account.Usage(); used != 0 {
			t.Fatalf("%d bytes were not given back", used)
		}
	})
}

// sample reads the first and last rows of every field, whole and in outline. A few bytes can be billions of sound rows.
func sample(d *Decoder, data []byte) (err error) {
	defer sqlerr.Recover(&err)
	file, footer, err := open(data)
	if err != nil {
		return err
	}
	for _, field := range footer.Root.Fields {
		for _, need := range []*connector.Need{nil, {}} {
			shape, err := field.Shape(file.Name, typeOf(field), need)
			for i := 0; i < len(footer.Groups) && shape != nil && err == nil; i++ {
				err = sampleGroup(d, file, shape, &footer.Groups[i])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func sampleGroup(d *Decoder, file *File, shape *Shape, group *RowGroup) error {
	defer d.Close()
	if c := shape.Field.Column; c != nil {
		if _, err := file.Pages(c, group.Chunk(c), group.Rows); err != nil {
			return err
		}
	}
	reader, n := d.OpenShape(file, shape, group), min(group.Rows, vector.BatchRows)
	last := sieve.Rows{Start: group.Rows - n, End: group.Rows, Picks: slices.Compact([]int32{0, int32(n / 2), int32(n - 1)})}
	for _, rows := range []sieve.Rows{{End: n}, last} {
		reader.Forget(rows.Start)
		v, err := reader.Read(rows)
		if err != nil {
			return err
		}
		for i := range rows.Len() {
			mustBeWellFormed(shape.Type, v.Value(i))
		}
	}
	return nil
}

func mustBeWellFormed(t types.Type, v types.Value) {
	if !t.IsNested() || v.Null {
		return
	}
	n := 0
	for element := range types.Elements(v.Bytes) {
		mustBeWellFormed(t.Child(n), element.Value())
		n++
	}
	if n%len(t.Fields()) != 0 || t.Kind == types.KindRow && n != len(t.Fields()) {
		panic("a value of " + t.String() + " has the wrong number of elements")
	}
}
