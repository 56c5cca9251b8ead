package gossip

import (
	"fmt"
	"log/slog"
	"math"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/memberlist"
	"github.com/hashicorp/serf/serf"
)

// A meteredTransport counts each packet, and each write to a stream on either end, as a message.
type meteredTransport struct {
	*memberlist.MockTransport
	*meter
	inbox chan *memberlist.Packet
}

// buffer queues packets as a socket does. The mock hands them over, so two peers that answer each other would block.
func (t meteredTransport) buffer(done <-chan struct{}) {
	for {
		select {
		case packet := <-t.MockTransport.PacketCh():
			t.inbox <- packet
		case <-done:
			return
		}
	}
}

func (t meteredTransport) PacketCh() <-chan *memberlist.Packet { return t.inbox }

type meter struct {
	messages, bytes atomic.Int64
	off             atomic.Bool // drops all, since a mock transport blocks on a peer that has stopped
}

func (m *meter) count(message []byte) {
	m.messages.Add(1)
	m.bytes.Add(int64(len(message)))
}

func (t meteredTransport) WriteToAddress(packet []byte, to memberlist.Address) (time.Time, error) {
	if t.count(packet); t.off.Load() {
		return time.Now(), nil
	}
	return t.MockTransport.WriteToAddress(packet, to)
}

func (t meteredTransport) DialAddressTimeout(to memberlist.Address, timeout time.Duration) (net.Conn, error) {
	if t.off.Load() {
		return nil, net.ErrClosed
	}
	conn, err := t.MockTransport.DialAddressTimeout(to, timeout)
	return meteredConn{conn, t.meter}, err
}

type meteredConn struct {
	net.Conn
	*meter
}

func (c meteredConn) Write(message []byte) (int, error) {
	c.count(message)
	return c.Conn.Write(message)
}

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.count(p[:n])
	return n, err
}

// idleTraffic returns what each of size peers sends in a second. Serf is real; the network and the clock are not.
func idleTraffic(t *testing.T, size int) (messages, bytes float64) {
	var network memberlist.MockNetwork
	sent, members := &meter{}, roster{}
	configs := make([]*serf.Config, size)
	for i := range configs {
		self := Member{Name: fmt.Sprint("peer", i), Addr: fmt.Sprint("peer", i, ":7400"), State: Alive}
		members[self.Name], configs[i] = self, serfConfig(self, slog.New(slog.DiscardHandler))
		transport := meteredTransport{network.NewTransport(self.Name), sent, make(chan *memberlist.Packet, 1024)}
		go transport.buffer(t.Context().Done())
		configs[i].MemberlistConfig.Transport = transport
		configs[i].MemberlistConfig.EnableCompression = false // it would take most of the test's time
	}
	var peers []*serf.Serf
	for _, config := range configs {
		peer, err := serf.Create(config)
		if err != nil {
			t.Fatal(err)
		}
		peers = append(peers, peer)
	}
	defer func() {
		sent.off.Store(true)
		synctest.Wait()
		for _, peer := range peers {
			_ = peer.Shutdown() // a mock transport cannot fail to
		}
		time.Sleep(time.Minute) // for probes to time out
	}()
	for range 2 { // the first peer learns of all, and then all learn from it
		for _, peer := range peers[1:] {
			if _, err := peer.Memberlist().Join([]string{peers[0].Memberlist().LocalNode().Address()}); err != nil {
				t.Fatal(err)
			}
		}
	}
	const settling, window = 5 * time.Second, 20 * time.Second // no less than the time between two full syncs
	time.Sleep(settling)
	sent.messages.Store(0)
	sent.bytes.Store(0)
	time.Sleep(window)
	for _, peer := range peers {
		if alive := peer.Memberlist().NumMembers(); alive != size {
			t.Errorf("a peer sees %d of %d", alive, size)
		}
	}

	m := &Mesh{config: Config{Name: "peer0"}}
	m.view.Store(members.view("peer0"))
	greetings := 2 * float64(len(m.routineCalls())) / reconnectInterval.Seconds()
	share := 1 / window.Seconds() / float64(size)
	return share*float64(sent.messages.Load()) + greetings, share * float64(sent.bytes.Load())
}

func TestIdleMessagesGrowNoFasterThanTheLogarithm(t *testing.T) {
	var perLog float64
	for _, size := range []int{5, 20, 80} { // joining takes time by the square of the size
		synctest.Test(t, func(t *testing.T) {
			messages, bytes := idleTraffic(t, size)
			t.Logf("%d peers: each sends %.2f messages a second, and its Serf %.0f bytes", size, messages, bytes)
			if perLog == 0 {
				perLog = messages / math.Log(float64(size))
			} else if messages > perLog*math.Log(float64(size)) {
				t.Errorf("each of %d peers sends %.2f messages a second", size, messages)
			}
		})
	}
}
