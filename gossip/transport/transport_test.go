package transport

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/peer"
)

func listen(t *testing.T, key string, protocol Versions) *Transport {
	t.Helper()
	identity, _, err := crypto.GenerateEd25519Key(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	tr, err := Listen(Config{Addr: "127.0.0.1:0", Identity: identity, ProofKey: []byte(key), Protocol: protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tr.Close() })
	return tr
}

func serve(t *testing.T, key string, protocol Versions) *Transport {
	t.Helper()
	tr := listen(t, key, protocol)
	tr.Serve(func(s Stream, _ peer.ID) {
		_, _ = io.WriteString(s, "welcome")
		_ = s.Close()
	})
	return tr
}

func TestAdmission(t *testing.T) {
	addr := serve(t, "key", Versions{2, 3}).listener.Addr().String()
	for _, c := range []struct {
		key      string
		protocol Versions
		want     error
	}{
		{"other", Versions{2, 3}, ErrSecretRefused},
		{"other", Versions{1, 1}, ErrSecretRefused},
		{"key", Versions{1, 1}, ErrIncompatible},
		{"key", Versions{4, 5}, ErrIncompatible},
		{"key", Versions{1, 2}, nil},
		{"key", Versions{3, 4}, nil},
	} {
		s, _, err := serve(t, c.key, c.protocol).Open(t.Context(), addr)
		if !errors.Is(err, c.want) {
			t.Errorf("%+v: Open = %v", c, err)
		}
		if err == nil {
			if got, err := io.ReadAll(s); string(got) != "welcome" {
				t.Errorf("%+v: read %q, %v", c, got, err)
			}
		}
	}
}

func TestACanceledOpenLeavesNoStream(t *testing.T) {
	addr, tr := serve(t, "key", Versions{1, 1}).listener.Addr().String(), listen(t, "key", Versions{1, 1})
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	first, _, err := tr.Open(t.Context(), addr)
	if err != nil {
		t.Fatal(err)
	}
	for range 100 {
		if s, _, err := tr.Open(canceled, addr); err == nil {
			_ = s.Reset()
		}
	}
	for deadline := time.Now().Add(time.Minute); tr.Streams() != 1; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d streams are open, want the first alone", tr.Streams())
		}
	}
	_ = first.Reset()
}

// The listener must refuse by itself, whatever the dialer makes of its answer.
func TestListenerRefusesWrongProof(t *testing.T) {
	tr, dialer := listen(t, "key", Versions{1, 1}), listen(t, "other", Versions{1, 1})
	go func() { _, _, _ = dialer.Open(t.Context(), tr.listener.Addr().String()) }()
	socket, err := tr.listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := tr.upgrade(socket, listening); !errors.Is(err, ErrSecretRefused) {
		t.Errorf("upgrade = %v", err)
	}
}
