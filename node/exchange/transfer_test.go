package exchange

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

var texts = []types.Type{types.Varchar}

func encode(t *testing.T, columns []types.Type, batches ...*vector.Batch) []byte {
	o := newOutput(newStore(0), columns, 1)
	check(t, produce(o, batches...))
	return sentBy(t, o.Partition(0), 0)
}

func decode(t *testing.T, columns []types.Type, sent []byte) ([]*vector.Batch, error) {
	inbox := newStore(0).NewInbox(columns, 1)
	if err := fill(t, inbox, sent); err != nil {
		return nil, err
	}
	return pagesOf(must(inbox.Log().Read(0))), nil
}

// coded returns full batches over one dictionary of 40-byte strings.
func coded(entries, batches int) (all []*vector.Batch) {
	values, codes := make([]types.Value, entries), make([]int32, vector.BatchRows)
	for i := range values {
		values[i] = types.StringValue(fmt.Sprintf("%040d", i))
	}
	for i := range codes {
		codes[i] = int32(i * 7 % entries)
	}
	column := vector.Encoded(vector.FromValues(types.Varchar, values...), codes)
	return slices.Repeat([]*vector.Batch{{Columns: []*vector.Vector{&column}, Len: len(codes)}}, batches)
}

func TestWireFormIsCompact(t *testing.T) {
	constant := &vector.Batch{Columns: []*vector.Vector{vector.Repeat(types.Varchar, types.Null, 2000)}, Len: 2000}
	for name, c := range map[string]struct {
		columns []types.Type
		batches []*vector.Batch
		most    int
	}{
		"integers are narrowed":        {numbers, sequence(10), 10 * 2100 * 2},
		"a constant is sent once":      {texts, []*vector.Batch{constant}, 40},
		"a dictionary is sent once":    {texts, coded(3000, 50), (3000+2048)*41 + 50*2100*2},
		"few rows leave theirs behind": {texts, coded(50_000, 1), 2100 * 41},
		"rows need no columns":         {nil, []*vector.Batch{{Len: 2000}, {Len: 7}}, 50},
	} {
		sent := encode(t, c.columns, c.batches...)
		if len(sent) > c.most {
			t.Errorf("%s: %d bytes, want at most %d", name, len(sent), c.most)
		}
		if !inOrder(rowsOf(must(decode(t, c.columns, sent))), rowsOf(c.batches)) {
			t.Errorf("%s: the rows changed", name)
		}
	}
	pages := must(decode(t, texts, encode(t, texts, coded(100, 2)...)))
	if dict := pages[0].Columns[0].Dict; dict == nil || dict != pages[1].Columns[0].Dict {
		t.Error("the pages of a transfer do not share their dictionary")
	}
}

func TestWireFormIsStable(t *testing.T) {
	b := &vector.Batch{Len: 2, Columns: []*vector.Vector{
		vector.FromValues(types.BigInt, types.IntValue(258), types.Null),
		vector.FromValues(types.Varchar, types.StringValue("ab"), types.StringValue("c")),
	}}
	sent := encode(t, mixed[:2], b)
	want := []byte{1, 0, 0, 0, 0, 16, 0, 0, 0, 2, 0, 0x81, 2, 2, 1, 0, 0, 0, 6, 0, 2, 1, 'a', 'b', 'c'}
	if got := sent[4 : len(sent)-headerBytes]; !bytes.Equal(got, want) {
		t.Errorf("version 1 has changed:\n got %v\nwant %v", got, want)
	}
}

func TestDamageIsNeverTakenForRows(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	sent := encode(t, mixed, vectortest.Batches(r, mixed, vectortest.Table(r, mixed, 12, 5))...)
	for i := range sent {
		if _, err := decode(t, mixed, sent[:i]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("cut at byte %d: %v", i, err)
		}
		damaged := slices.Clone(sent)
		damaged[i] ^= 1 << r.IntN(4)
		if _, err := decode(t, mixed, damaged); err == nil {
			t.Fatalf("damage to byte %d went unnoticed", i)
		}
	}
	if _, err := decode(t, mixed, sent[len(sent)-headerBytes:]); !sqlerr.Is(err, sqlerr.CorruptData) {
		t.Errorf("a missing page: %v", err)
	}
	sent[4]++
	if _, err := decode(t, mixed, sent); !sqlerr.Is(err, sqlerr.NotSupported) {
		t.Errorf("a later version: %v", err)
	}
}

func TestATransferKeepsOnlyTheDictionariesThatItHasRoomFor(t *testing.T) {
	var batches []*vector.Batch
	for range 50 {
		batches = append(batches, coded(2000, 1)...)
	}
	s := newStore(0)
	inbox := s.NewInbox(texts, 1)
	check(t, inbox.Fill(t.Context(), s.config.Account, bytes.NewReader(encode(t, texts, batches...))))
	if !inOrder(rowsOf(pagesOf(must(inbox.Log().Read(0)))), rowsOf(batches)) {
		t.Error("the rows changed")
	}
	if kept, _ := s.config.Account.Usage(); kept == 0 || kept > dictionaryBytes {
		t.Errorf("%d bytes are kept", kept)
	}
}

func TestPagesAreChargedOnceForTheDictionariesThatTheyKeep(t *testing.T) {
	s, batches := newStore(0), append(coded(10_000, 3), coded(10_000, 3)...)
	o := newOutput(s, texts, 1)
	check(t, produce(o, batches...))
	dictionary := int64(batches[0].Columns[0].Dict.Size())
	if used, _ := s.config.Account.Usage(); used < 2*dictionary || used > 3*dictionary {
		t.Errorf("%d bytes are charged for two dictionaries of %d", used, dictionary)
	}
	pagesOf(must(o.Partition(0).Read(0)))
	if used, _ := s.config.Account.Usage(); used != 0 {
		t.Errorf("%d bytes are left", used)
	}
}
