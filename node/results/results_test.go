package results

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"shoal/node/link"
	"shoal/operators/memory"
)

// A loop is a mesh whose streams all lead to its own handlers.
type loop struct {
	link.Mesh
	handlers map[string]func(link.Stream)
}

func (l loop) Handle(protocol string, serve func(link.Stream)) { l.handlers[protocol] = serve }

func (l loop) Open(_ context.Context, _, protocol string) (link.Stream, error) {
	var near, far pipes
	near.PipeReader, far.PipeWriter = io.Pipe()
	far.PipeReader, near.PipeWriter = io.Pipe()
	go l.handlers[protocol](far)
	return near, nil
}

type pipes struct {
	*io.PipeReader
	*io.PipeWriter
}

func (p pipes) CloseWrite() error { return p.PipeWriter.Close() }

func (p pipes) Reset() error {
	_ = p.PipeWriter.CloseWithError(io.ErrClosedPipe)
	return p.PipeReader.Close()
}

func newStore(bytes int64) (*Store, *memory.Pool) {
	pool := memory.NewPool(bytes)
	return New(loop{link.Alone("peer"), map[string]func(link.Stream){}}, pool), pool
}

func TestACopyLastsUntilItsClientHasTheResultOrIsLate(t *testing.T) {
	for _, lost := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s, pool := newStore(1 << 30)
			id := ID{"query", "one"}
			has := func(id ID) bool {
				synctest.Wait()
				r := s.Find(id)
				if r != nil {
					defer r.Release()
				}
				return r != nil && string(r.Messages[0].Body) == "rows"
			}
			r := s.Begin(id)
			r.Add(Message{Body: []byte("rows")})
			ctx, lose := context.WithCancel(t.Context())
			defer lose()
			delivered := make(chan struct{})
			go func() {
				defer r.Release()
				r.Copy(ctx, "standby", delivered)
			}()

			time.Sleep(time.Hour)
			if !has(id) || has(ID{"query", "another"}) || pool.Used() == 0 {
				t.Fatal("the copy is missing, misnamed or not charged")
			}
			if lost {
				lose()
				if time.Sleep(orphanLife - time.Second); !has(id) {
					t.Fatal("the copy went with its coordinator")
				}
			} else {
				close(delivered)
			}
			if time.Sleep(2 * time.Second); has(id) || pool.Used() != 0 {
				t.Errorf("lost=%t: the copy or %d bytes are left", lost, pool.Used())
			}
		})
	}
}

func TestResultsAreBounded(t *testing.T) {
	message := Message{Body: make([]byte, 1<<20)}
	for pool, want := range map[int64]int{1 << 30: MaxBytes >> 20, 64 << 20: 64 / poolShare} {
		s, _ := newStore(pool)
		r := s.Begin(ID{})
		for r.Add(message) {
		}
		if len(r.Messages) != want {
			t.Errorf("a pool of %d bytes took %d MiB, want %d", pool, len(r.Messages), want)
		}
	}
}
