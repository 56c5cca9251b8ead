//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"shoal/e2e/servers"
)

const (
	// insideVariable marks the process that has namespaces of its own.
	insideVariable = "SHOAL_CHAOS_ISOLATED"
	mostPeers      = 200
	nobodysMAC     = "02:00:00:00:00:ff"
)

var errNoNamespaces = errors.New("cannot make network namespaces")

// A host is the clients' namespace or a peer's, by the last byte of its addresses.
type host int

const clientHost host = 254

func hostOf(peer int) host { return host(peer + 1) }

func (h host) address() string   { return fmt.Sprintf("10.0.0.%d", h) }
func (h host) mac() string       { return fmt.Sprintf("02:00:00:00:00:%02x", int(h)) }
func (h host) namespace() string { return fmt.Sprint("peer", h) }

// ip runs commands of iproute2 on h.
func (h host) ip(commands ...string) error {
	cmd := exec.Command("ip", "-batch", "-")
	if h != clientHost {
		cmd = exec.Command("ip", "-netns", h.namespace(), "-batch", "-")
	}
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	return execute(cmd)
}

func (h host) configure() error {
	return h.ip("link set lo up", "link set eth0 address "+h.mac()+" up", "address add "+h.address()+"/24 dev eth0")
}

func execute(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, strings.TrimSpace(string(output)))
	}
	return nil
}

// A network is a bridge in the clients' namespace, with a namespace for each peer. It is safe for concurrent use.
type network struct {
	peers int

	mu   sync.Mutex
	cuts map[[2]host]int // how many faults keep the first from reaching the second
}

// isolate starts this program anew in network and mount namespaces of its own, and returns there.
// So the machine's network is never touched, and the kernel cleans up however the program ends.
func isolate(binary servers.Binary) (*network, error) {
	const bridge = "link add name eth0 type bridge"
	if os.Getenv(insideVariable) != "" {
		// The names of namespaces are files in /run/netns.
		if err := execute(exec.Command("mount", "-t", "tmpfs", "-o", "X-mount.mkdir", "tmpfs", "/run/netns")); err != nil {
			return nil, err
		}
		return &network{cuts: map[[2]host]int{}}, errors.Join(clientHost.ip(bridge), clientHost.configure())
	}
	unshare := []string{"unshare", "--net", "--mount"}
	trial := exec.Command(unshare[0], slices.Concat(unshare[1:], []string{"ip"}, strings.Fields(bridge))...)
	if err := execute(trial); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoNamespaces, err)
	}
	self, err := os.Executable()
	err = errors.Join(err, os.Setenv(insideVariable, "1"), os.Setenv("SHOAL_BINARY", string(binary)), os.Setenv("NO_PROXY", "*"))
	if err != nil {
		return nil, err
	}
	return nil, syscall.Exec(trial.Path, slices.Concat(unshare, []string{self}, os.Args[1:]), os.Environ())
}

// attach has the mesh's next peer run on a host of its own.
func (n *network) attach(p *servers.Peer) error {
	h := hostOf(n.peers)
	n.peers++
	name := h.namespace()
	p.Host, p.Launcher = h.address(), []string{"ip", "netns", "exec", name}
	err := clientHost.ip("netns add "+name, "link add name "+name+" type veth peer name eth0 netns "+name, "link set "+name+" master eth0 up")
	return errors.Join(err, h.configure())
}

// cut loses all packets between a and each of others, until a call of mend.
func (n *network) cut(a host, others []host) error { return n.change(a, others, 1) }

func (n *network) mend(a host, others []host) error { return n.change(a, others, -1) }

// change points neighbour entries at a card that nobody has. Unlike a route to a black hole, that gives the sender no error.
func (n *network) change(a host, others []host, cuts int) (err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	entry := func(from, to host) string {
		mac := to.mac()
		if n.cuts[[2]host{from, to}] += cuts; n.cuts[[2]host{from, to}] > 0 {
			mac = nobodysMAC
		}
		return fmt.Sprintf("neighbour replace %s lladdr %s dev eth0 nud permanent", to.address(), mac)
	}
	var outward []string
	for _, b := range others {
		outward = append(outward, entry(a, b))
		err = errors.Join(err, b.ip(entry(b, a)))
	}
	return errors.Join(err, a.ip(outward...))
}
