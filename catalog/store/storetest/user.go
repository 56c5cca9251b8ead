// Package storetest puts into a store what no statement can.
package storetest

import (
	"testing"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/merge"
	"shoal/catalog/store"
)

// AddUser gives a newly founded store a user who has the administrator's password, and not the right.
func AddUser(t testing.TB, s *store.Store, name string) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	encode := func(value any) []byte {
		encoded, err := cbor.Marshal(value)
		check(err)
		return encoded
	}
	var (
		founding merge.Change
		record   map[string]cbor.RawMessage
	)
	check(cbor.Unmarshal(s.Missing(nil, 1)[0], &founding))
	check(cbor.Unmarshal(founding.Writes[1].Body, &record))
	record["Name"], record["Admin"] = encode(name), encode(false)
	check(s.Receive([][]byte{encode(merge.Change{
		Stamp:  merge.Stamp{Origin: merge.Origin(name), Seq: 1},
		Writes: []merge.Write{{ID: merge.ID(name), Key: merge.Key{Kind: "user", Name: name}, Body: encode(record)}},
	})}))
}
