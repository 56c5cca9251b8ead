package coordinator

import (
	"testing"
	"time"

	"shoal/node/link"
)

// Streams go by name, so a peer that has restarted and joined a query may be asked for what its earlier run made.
func TestFetchOfAnUnknownAttemptIsRefused(t *testing.T) {
	simulate(t, 3, func(c *cluster) {
		query, _ := c.starJoin()
		e := c.startOn(c.peers[0], query)
		time.Sleep(100 * time.Millisecond)
		stream, err := c.peers[1].mesh.Open(c.Context(), "c", link.PageProtocol)
		if err == nil {
			err = link.Write(stream, link.Fetch{Execution: e.assignment.Execution, Reader: c.peers[1].self, Epoch: 1, Attempt: 1})
		}
		if err != nil {
			c.Fatal(err)
		}
		if err := link.Read(stream, new(link.FetchReply)); err == nil {
			c.Error("the fetch was answered")
		}
		c.requireEachOnce(e, 6000)
	})
}
