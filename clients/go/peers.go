package shoal

import (
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"shoal/catalog/sqlerr"
)

const (
	// patience is how long a peer may be silent before another is tried, and lastPatience how long if none can be.
	patience     = 2500 * time.Millisecond
	lastPatience = 15 * time.Second
	// firstPause comes after the first round over all peers, and doubles with each.
	firstPause = 100 * time.Millisecond
	// maxLearned bounds the peers that a client knows of besides its servers.
	maxLearned = 16
)

// peers are those that a client knows of. They are safe for concurrent use.
type peers struct {
	config Config

	mu        sync.Mutex
	order     []string // the one that last failed is last
	encrypted map[string]bool
	conns     map[string]*conn
	closed    bool
}

func newPeers(config Config) *peers {
	p := &peers{config: config, encrypted: map[string]bool{}, conns: map[string]*conn{}}
	for _, server := range config.Servers {
		p.add(withPort(server), config.encrypts(withPort(server)))
	}
	return p
}

func (p *peers) add(address string, encrypted bool) {
	if _, known := p.encrypted[address]; !known {
		p.order, p.encrypted[address] = append(p.order, address), encrypted
	}
}

// learn adds the addresses that a peer has given. They get TLS if that peer has it, or if they would as servers.
func (p *peers) learn(from *conn, addresses []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, address := range addresses {
		if len(p.order) < len(p.config.Servers)+maxLearned {
			p.add(address, p.encrypted[from.address] || p.config.encrypts(address))
		}
	}
}

// listed returns all known peers, beginning with those among first.
func (p *peers) listed(first ...string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var list []string
	for _, address := range slices.Concat(first, p.order) {
		if _, known := p.encrypted[address]; known && !slices.Contains(list, address) {
			list = append(list, address)
		}
	}
	return list
}

// try does work on each of addresses in turn, for some rounds, until it succeeds or fails in a way that no other peer would mend.
func (p *peers) try(ctx context.Context, addresses []string, rounds int, work func(context.Context, *conn) error) (err error) {
	wait := patience
	if len(addresses) == 1 {
		wait, rounds = lastPatience, 1
	}
	failures := make([]string, len(addresses))
	for round := range rounds {
		if round > 0 {
			select {
			case <-time.After(firstPause << (round - 1)):
			case <-ctx.Done():
				return translate(ctx.Err())
			}
		}
		for i, address := range addresses {
			if err = p.use(ctx, address, wait, work); !passing(err) || ctx.Err() != nil {
				return err
			}
			failures[i] = fmt.Sprintf("\n%s: %v", address, err)
		}
	}
	if len(addresses) == 1 && !unanswered(err) {
		return err
	}
	return sqlerr.New(sqlerr.From(err).Code, "no server could be reached%s", strings.Join(failures, ""))
}

// use does work on one peer. If the peer fails, it goes to the back and will get a new connection.
func (p *peers) use(ctx context.Context, address string, patience time.Duration, work func(context.Context, *conn) error) error {
	c, err := p.hold(address)
	if err != nil {
		return err
	}
	err = c.watch(ctx, patience, work)

	p.mu.Lock()
	defer p.mu.Unlock()
	if passing(err) && p.conns[address] == c {
		delete(p.conns, address)
		p.order = append(slices.DeleteFunc(p.order, func(a string) bool { return a == address }), address)
	}
	if c.users--; c.users == 0 && p.conns[address] != c {
		_ = c.Close()
	}
	return err
}

func (p *peers) hold(address string) (c *conn, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, sqlerr.New(sqlerr.SessionLost, "the client is closed")
	}
	if c = p.conns[address]; c == nil {
		security := insecure.NewCredentials()
		if p.encrypted[address] {
			security = credentials.NewTLS(&tls.Config{RootCAs: p.config.Authorities})
		}
		if c, err = dial(address, security); err != nil {
			return nil, err
		}
		p.conns[address] = c
	}
	c.users++
	return c, nil
}

func (p *peers) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.conns {
		_ = c.Close() // it fails only if it is closed
	}
	p.closed, p.conns = true, nil
}
