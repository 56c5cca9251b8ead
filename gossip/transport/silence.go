package transport

import (
	"net"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-yamux/v5"
)

// A connection with open streams is pinged when it is quiet for one beat, and closed when it is for silentBeats.
// Beats are counted, and not the time, so that a process that was paused itself blames nobody.
const (
	beat        = 250 * time.Millisecond
	silentBeats = 8
)

// A listenedSocket notes that bytes have come. Any will do: a ping may wait long behind rows.
type listenedSocket struct {
	net.Conn
	heard atomic.Bool
}

func (s *listenedSocket) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	if n > 0 {
		s.heard.Store(true)
	}
	return n, err
}

// breakOnSilence closes the socket, and so breaks the session's streams, if the other
// peer freezes or is cut off. Gossip cannot tell when only this one path is. An idle session costs no message.
func breakOnSilence(session *yamux.Session, socket *listenedSocket) {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for silent := 0; silent < silentBeats; {
		select {
		case <-session.CloseChan():
			return
		case <-ticker.C:
		}
		if silent++; socket.heard.Swap(false) || session.NumStreams() == 0 && silent == 1 {
			silent = 0
		} else if silent == 1 {
			go func() { _, _ = session.Ping() }() // its answer is heard like any bytes
		}
	}
	_ = socket.Close()
}
