package gossip

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"strconv"
	"time"
)

// A peer is named by one HOST:PORT and listens at these offsets from PORT.
const (
	GossipOffset = 3 // TCP and UDP
	StreamOffset = 4 // TCP
)

// An address is the HOST:PORT that names a peer.
type address struct {
	host string
	port int
}

func parseAddress(text string) (address, error) {
	host, digits, err := net.SplitHostPort(text)
	if err != nil || host == "" {
		return address{}, fmt.Errorf("%q is not HOST:PORT", text)
	}
	port, err := strconv.Atoi(digits)
	if err != nil {
		return address{}, fmt.Errorf("the port of %q is not a number", text)
	}
	return address{host, port}, checkPort(port)
}

func checkPort(port int) error {
	if highest := math.MaxUint16 - StreamOffset; port < 1 || port > highest {
		return fmt.Errorf("port %d is not between 1 and %d", port, highest)
	}
	return nil
}

// at returns the HOST:PORT at an offset from a's port.
func (a address) at(offset int) string { return net.JoinHostPort(a.host, strconv.Itoa(a.port+offset)) }

// FreePort returns a PORT whose five ports are free on loopback, for
// demonstrations and tests. It is below the range of outgoing connections, and
// for a minute no other call, in any process, returns the same.
func FreePort() (port int, err error) {
	const lowest, blocks, blockSize, attempts = 10_000, 4_000, StreamOffset + 1, 100
	for range attempts {
		port = lowest + rand.IntN(blocks)*blockSize
		if err = reserve(address{"127.0.0.1", port}); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("found no free ports: %w", err)
}

// reserve marks a as taken by holding its UDP port, which no peer uses, and checks those that one does.
func reserve(a address) error {
	var sockets net.ListenConfig
	marker, err := sockets.ListenPacket(context.Background(), "udp", a.at(0))
	if err != nil {
		return err
	}
	time.AfterFunc(time.Minute, func() { _ = marker.Close() })
	for offset := range StreamOffset + 1 {
		listener, err := sockets.Listen(context.Background(), "tcp", a.at(offset))
		if err != nil {
			return err
		}
		_ = listener.Close()
	}
	packets, err := sockets.ListenPacket(context.Background(), "udp", a.at(GossipOffset))
	if err != nil {
		return err
	}
	return packets.Close()
}
