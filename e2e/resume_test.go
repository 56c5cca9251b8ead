//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"testing"

	"shoal/e2e/servers"
)

// blackHole returns an address whose connections lead to p until it has sent so many bytes, and then fall silent.
func blackHole(t *testing.T, p *servers.Peer, bytes int64) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	context.AfterFunc(t.Context(), func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			peer, err := net.Dial("tcp", p.Address())
			if err != nil {
				return
			}
			context.AfterFunc(t.Context(), func() { _, _ = client.Close(), peer.Close() })
			go func() { _, _ = io.Copy(peer, client) }()
			go func() { _, _ = io.CopyN(client, peer, bytes) }()
		}
	}()
	return listener.Addr().String()
}

func TestAResultIsResumedFromItsCopy(t *testing.T) {
	mesh := startLake(t, shop(t))
	first, query := mesh.Peers[0], wideQuery(8000)
	rows := answer(t, remote(t, blackHole(t, first, 2<<20)), query).Rows
	wantEqual(t, len(rows), "8000")
	for i, row := range rows {
		if row[0].Text != fmt.Sprint(i) || row[1].Text[1000:] != row[0].Text {
			t.Fatalf("row %d is %v", i, row)
		}
	}
	wantEqual(t, runsBesides(t, connect(t, first), first, query), "0")
}
