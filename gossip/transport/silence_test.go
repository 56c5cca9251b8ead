package transport

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/libp2p/go-yamux/v5"
)

// A cable counts what one side writes, and loses it once it is cut.
type cable struct {
	net.Conn
	cut    atomic.Bool
	writes atomic.Int64
}

func (c *cable) Write(p []byte) (int, error) {
	if c.writes.Add(1); c.cut.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func TestOnlySilenceOnABusyConnectionBreaksIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := yamux.DefaultConfig()
		config.EnableKeepAlive, config.MeasureRTTInterval, config.LogOutput = false, time.Hour, io.Discard
		near, far := net.Pipe()
		socket, path := &listenedSocket{Conn: near}, &cable{Conn: far}
		client, _ := yamux.Client(socket, config, nil)
		server, _ := yamux.Server(path, config, nil)
		defer server.Close()
		go breakOnSilence(client, socket)

		synctest.Wait()
		before := path.writes.Load()
		if time.Sleep(time.Minute); path.writes.Load() != before {
			t.Error("an idle connection is pinged")
		}
		stream, err := client.OpenStream(t.Context())
		if time.Sleep(time.Minute); err != nil || client.IsClosed() {
			t.Fatalf("a quiet stream broke its connection: %v", err)
		}
		path.cut.Store(true)
		began := time.Now()
		if _, err := stream.Read(make([]byte, 1)); err == nil || time.Since(began) > (silentBeats+1)*beat {
			t.Errorf("got %v after %v on the simulated clock", err, time.Since(began))
		}
	})
}
