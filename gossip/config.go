package gossip

import (
	"cmp"
	"context"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/go-sockaddr"
)

// MinSecretLength is the fewest characters that a cluster secret may have.
const MinSecretLength = 32

const maxNameLength = 128

// Config describes a peer to [Join].
type Config struct {
	Name    string // unique in the mesh
	DataDir string // keeps the peer's identity and whom it has met; empty keeps nothing
	Secret  string // the cluster secret
	Version string // of the product, shown to other peers
	// Protocol is this release's if zero. Tests set it to stand for other releases.
	Protocol Versions

	Bind      string   // host to listen on; 127.0.0.1 if empty
	Advertise string   // HOST or HOST:PORT that other peers dial; Bind and Port if empty
	Port      int      // the peer's PORT; see [GossipOffset] and [StreamOffset]
	Join      []string // HOST:PORT of some peers, which may include this one

	Tags   map[string]string // see [Mesh.SetTag]
	Logger *slog.Logger      // nil logs nothing

	// MeshID, if set, is the only mesh that the peer may enter: the one that
	// its catalog belongs to.
	MeshID string
	// Found is called, on the one peer that founds a mesh, for the mesh's id.
	// It runs before any other peer can enter. Nil makes a random id.
	Found func() (meshID string, err error)
}

// NewSecret returns a random cluster secret.
func NewSecret() string { return strings.ToLower(rand.Text() + rand.Text()) }

// CheckSecret returns an error if secret is too short to be a cluster secret.
func CheckSecret(secret string) error {
	if n := utf8.RuneCountInString(secret); n < MinSecretLength {
		return fmt.Errorf("the cluster secret has %d characters and needs at least %d; `shoal secret` makes one", n, MinSecretLength)
	}
	return nil
}

func (c *Config) validate() error {
	if err := CheckSecret(c.Secret); err != nil {
		return err
	}
	unfit := func(r rune) bool { return r == '/' || r == utf8.RuneError || !unicode.IsPrint(r) }
	if c.Name == "" || len(c.Name) > maxNameLength || strings.ContainsFunc(c.Name, unfit) {
		return fmt.Errorf("peer name %q must be 1 to %d bytes of printable text with no slash", c.Name, maxNameLength)
	}
	for _, addr := range c.Join {
		if _, err := parseAddress(addr); err != nil {
			return fmt.Errorf("cannot join: %w", err)
		}
	}
	return checkPort(c.Port)
}

func (c *Config) applyDefaults() {
	c.Bind = cmp.Or(c.Bind, "127.0.0.1")
	c.Protocol = cmp.Or(c.Protocol, Versions{Oldest: oldestProtocol, Newest: ProtocolVersion})
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	if c.Found == nil {
		c.Found = func() (string, error) { return rand.Text(), nil }
	}
}

// endpoints are a peer's addresses. Serf takes IP addresses only; users and
// streams keep the advertised host name.
type endpoints struct {
	bindIP, advertisedIP netip.Addr
	advertised           address
}

func (c *Config) resolve(ctx context.Context) (e endpoints, err error) {
	if e.bindIP, err = lookup(ctx, c.Bind); err != nil {
		return e, err
	}
	e.advertised = address{strings.Trim(cmp.Or(c.Advertise, c.Bind), "[]"), c.Port}
	if _, _, splitErr := net.SplitHostPort(c.Advertise); splitErr == nil {
		if e.advertised, err = parseAddress(c.Advertise); err != nil {
			return e, err
		}
	}
	if e.advertisedIP, err = lookup(ctx, e.advertised.host); err != nil || !e.advertisedIP.IsUnspecified() {
		return e, err
	}
	if e.advertised.host, err = sockaddr.GetPrivateIP(); err != nil || e.advertised.host == "" {
		return e, errors.Join(errors.New("this machine has no private address to give to other peers; set --advertise"), err)
	}
	e.advertisedIP, err = netip.ParseAddr(e.advertised.host)
	return e, err
}

// lookup prefers IPv4, as listening on a host name does.
func lookup(ctx context.Context, host string) (netip.Addr, error) {
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", strings.Trim(host, "[]"))
	if err != nil {
		return netip.Addr{}, err
	}
	for _, ip := range ips {
		if ip.Unmap().Is4() {
			return ip.Unmap(), nil
		}
	}
	return ips[0], nil
}

// deriveKey gives each use of the cluster secret a key of its own.
func deriveKey(secret, use string) []byte {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "shoal "+use, sha256.Size)
	if err != nil {
		panic(err) // only an oversized key fails
	}
	return key
}
