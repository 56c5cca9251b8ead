package node

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"shoal/catalog/store"
	"shoal/node/auth"
)

// AuthorityFile is the file in a peer's data folder that holds the certificate of its mesh's TLS authority.
const AuthorityFile = "ca.pem"

// TLS describes how a peer protects its clients' connections.
type TLS struct {
	// Enabled, if nil, is true when there is a certificate or the peer listens off loopback.
	Enabled *bool
	// CertFile and KeyFile take the place of a certificate from the mesh's authority.
	CertFile, KeyFile string
	// PublicAddresses are further HOST or HOST:PORT names for that certificate. Other peers send clients to the first.
	PublicAddresses []string
}

type certificates struct {
	current atomic.Pointer[tls.Certificate]
}

// prepare returns nil if TLS is off.
func (t TLS) prepare(bind string) (*certificates, error) {
	own, host := t.CertFile != "", hostOf(bind)
	enabled := own || host != "localhost" && !net.ParseIP(host).IsLoopback()
	if t.Enabled != nil {
		enabled = *t.Enabled
	}
	switch {
	case own != (t.KeyFile != ""):
		return nil, errors.New("--tls-cert and --tls-key go together")
	case own && !enabled:
		return nil, errors.New("--tls-cert makes no sense with --tls=false")
	case !enabled:
		return nil, nil
	}
	c := new(certificates)
	if own {
		pair, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot load the TLS certificate %s: %w", t.CertFile, err)
		}
		c.current.Store(&pair)
		return c, nil
	}
	// Health probes verify nothing, and must be answered before the peer has the mesh's keys.
	interim, err := auth.NewAuthority(store.Key{ID: "unknown", Secret: []byte(rand.Text())})
	if err != nil {
		return nil, err
	}
	return c, c.issue(interim, "localhost")
}

func (c *certificates) issue(authority *auth.Authority, hosts ...string) error {
	certificate, err := authority.Issue(hosts...)
	c.current.Store(certificate)
	return err
}

func (c *certificates) config() *tls.Config {
	if c == nil {
		return nil
	}
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current.Load(), nil }}
}

// certify writes down the mesh's authority, and takes a certificate from it if the peer needs one.
func (p *Peer) certify(now *store.Snapshot) error {
	key, _ := now.SigningKey()
	authority, err := auth.NewAuthority(key)
	if err == nil && p.config.DataDir != "" {
		err = os.WriteFile(filepath.Join(p.config.DataDir, AuthorityFile), authority.PEM(), 0o644)
	}
	if err != nil || p.certificates == nil || p.config.TLS.CertFile != "" {
		return err
	}
	machine, err := os.Hostname()
	if err != nil {
		return err
	}
	hosts := []string{"localhost", "127.0.0.1", "::1", machine, hostOf(p.Address()), hostOf(p.config.Bind)}
	for _, address := range p.config.TLS.PublicAddresses {
		hosts = append(hosts, hostOf(address))
	}
	return p.certificates.issue(authority, hosts...)
}

// hostOf returns the host in a HOST or a HOST:PORT.
func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return strings.Trim(address, "[]")
}
