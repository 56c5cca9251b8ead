package gossip_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"shoal/gossip"
	"shoal/gossip/gossiptest"
)

func TestTagsSpread(t *testing.T) {
	config := gossiptest.Config(t, "a")
	config.Tags = map[string]string{"cores": "8", "id": "not the peer id"}
	a := join(t, config)
	b := join(t, gossiptest.Config(t, "b", a.Self().Addr))
	if got, _ := b.View().Member("a"); got.Tags["cores"] != "8" || got.ID != a.Self().ID || got.Version != "test" {
		t.Errorf("b sees %+v", got)
	}

	if err := a.SetTag("long", strings.Repeat("x", 512)); err == nil || a.Self().Tags["long"] != "" {
		t.Error("a tag that cannot be gossiped was taken")
	}
	check(t, a.SetTag("cores", "4"))
	gossiptest.Await(t, b, func(v *gossip.View) bool { return v.Members[0].Tags["cores"] == "4" })
}

func TestGoneMembersAreShownUntilForgotten(t *testing.T) {
	t.Parallel()
	configs, meshes := trio(t)
	a, b := meshes[0], meshes[1]
	for _, name := range []string{"b", "nobody"} {
		if a.Forget(t.Context(), name) == nil {
			t.Errorf("forgot %s", name)
		}
	}
	check(t, b.Leave())
	gossiptest.AwaitState(t, a, "b", gossip.Left)
	check(t, meshes[2].Close())
	gossiptest.AwaitState(t, a, "c", gossip.Failed)

	late := join(t, gossiptest.Config(t, "late", a.Self().Addr))
	gossiptest.AwaitState(t, late, "c", gossip.Failed)
	check(t, a.Forget(t.Context(), "c"))
	b = join(t, configs[1]) // still has c on disk
	for _, m := range []*gossip.Mesh{a, b, late} {
		gossiptest.AwaitState(t, m, "c", "")
	}

	join(t, configs[2])
	gossiptest.AwaitState(t, a, "c", gossip.Alive)
}

func pair(t *testing.T) (a, b *gossip.Mesh) {
	t.Helper()
	a = join(t, gossiptest.Config(t, "a"))
	return a, join(t, gossiptest.Config(t, "b", a.Self().Addr))
}

// echo answers with the caller's name, and then all that it was sent.
func echo(s gossip.Stream, from gossip.Member) {
	defer s.Close()
	if data, err := io.ReadAll(s); err == nil {
		_, _ = s.Write(append([]byte(from.Name), data...))
	}
}

func TestManyStreamsAtOnce(t *testing.T) {
	a, b := pair(t)
	for _, m := range []*gossip.Mesh{a, b} {
		var calls sync.WaitGroup
		for i := range 600 {
			data := make([]byte, 100)
			if i == 0 {
				data = make([]byte, 3<<20) // several windows
			}
			rand.Read(data)
			s, err := b.Open(t.Context(), m.Self().Name, "echo")
			check(t, err)
			calls.Go(func() {
				_, writeErr := s.Write(data)
				closeErr := s.CloseWrite()
				got, readErr := io.ReadAll(s)
				if err := errors.Join(writeErr, closeErr, readErr, s.Close()); err != nil || !bytes.Equal(got, append([]byte("b"), data...)) {
					t.Errorf("stream %d gave %d bytes, %v", i, len(got), err)
				}
			})
		}
		m.Handle("echo", echo) // late, as on a peer that has just joined
		calls.Wait()
	}
}

func TestBrokenStreamNeverEndsCleanly(t *testing.T) {
	a, b := pair(t)
	accepted := make(chan gossip.Stream)
	a.Handle("hold", func(s gossip.Stream, _ gossip.Member) { accepted <- s })
	for _, breakIt := range []func(gossip.Stream) error{
		gossip.Stream.Reset,
		func(gossip.Stream) error { return a.Close() },
	} {
		s, err := b.Open(t.Context(), "a", "hold")
		check(t, err)
		theirs := <-accepted

		check(t, s.SetReadDeadline(time.Now()))
		if _, err := s.Read(make([]byte, 1)); err == nil {
			t.Error("a read outlived its deadline")
		}
		check(t, s.SetReadDeadline(time.Time{}))

		check(t, breakIt(theirs))
		if _, err := io.ReadAll(s); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("reading a broken stream gave %v", err)
		}
	}
	for _, name := range []string{"a", "nobody"} {
		if _, err := b.Open(t.Context(), name, "hold"); !errors.Is(err, gossip.ErrUnreachable) {
			t.Errorf("Open(%s) = %v", name, err)
		}
	}
}

func BenchmarkStream(b *testing.B) {
	m, err := gossip.Join(b.Context(), gossiptest.Config(b, "a"))
	if err != nil {
		b.Fatal(err)
	}
	defer m.Close()
	chunk := make([]byte, 256<<10)
	m.Handle("sink", func(s gossip.Stream, _ gossip.Member) {
		buf := make([]byte, len(chunk))
		for err := error(nil); err == nil; {
			_, err = s.Read(buf)
		}
	})
	s, err := m.Open(b.Context(), "a", "sink")
	b.SetBytes(int64(len(chunk)))
	for err == nil && b.Loop() {
		_, err = s.Write(chunk)
	}
	if err != nil {
		b.Fatal(err)
	}
}
