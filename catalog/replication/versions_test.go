package replication_test

import (
	"bytes"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/merge"
	"shoal/gossip"
	"shoal/gossip/gossiptest"
)

func encode(t *testing.T, v any) cbor.RawMessage {
	t.Helper()
	encoded, err := cbor.Marshal(v)
	check(t, err)
	return encoded
}

func TestOlderReleasePassesOnWhatItDoesNotKnow(t *testing.T) {
	newer := func(name string, join ...string) *peer {
		config := gossiptest.Config(t, name, join...)
		config.Protocol = gossip.Versions{Oldest: gossip.ProtocolVersion, Newest: gossip.ProtocolVersion + 1}
		return start(t, config)
	}
	author := newer("author")
	older := start(t, gossiptest.Config(t, "older", author.mesh.Self().Addr))
	change := encode(t, map[string]any{
		"Origin": "newer", "Seq": 1, "Seen": author.Snapshot().Vector(), "Comment": "a field of the change",
		"Writes": []map[string]any{
			{"ID": "p", "Key": merge.Key{Kind: "policy", Name: "p"}, "Body": "a kind of object", "Expires": "a field of the write"},
		},
	})
	check(t, author.Receive([][]byte{change}))
	if warning := author.Publish(); warning != "" {
		t.Error(warning)
	}
	author.stop()
	older.stop()

	older = start(t, older.config)
	log := newer("reader", older.mesh.Self().Addr).Missing(nil, 1<<20)
	if last := log[len(log)-1]; !bytes.Equal(last, change) {
		t.Errorf("got %q\nwant %q", last, change)
	}
}
