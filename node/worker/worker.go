// Package worker runs a peer's tasks, for its own coordinator and for those of other peers.
//
// The tasks of one query on one peer make up a [Share]. They have one memory
// account, which closes only when all of their goroutines have returned. A share
// decides nothing about the query: it runs the attempts that it is told to, and
// reports to the coordinator, failures too. One that loses its coordinator goes on
// for a while, so that another can adopt it. Start at [Worker.Start].
package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/await"
	"shoal/node/link"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
)

// Config is what a peer gives its queries.
type Config struct {
	Mesh   link.Mesh
	Cores  *pipeline.Scheduler
	Memory *memory.Pool
	Spill  *spill.Store // nil refuses to spill
	// Open returns the connector for a definition. It is called concurrently, once
	// for each query on each peer, so it should keep connectors that hold caches.
	Open   func(link.Catalog) (connector.Connector, error)
	Logger *slog.Logger // nil logs nothing
}

// A Worker runs tasks. It is safe for concurrent use.
type Worker struct {
	config Config
	self   link.Peer

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	serving sync.WaitGroup

	mu      sync.Mutex
	shares  map[link.ExecutionID]*Share
	changed await.Signal
	recent  history
}

// New returns a worker that serves the peers of config.Mesh until it is closed.
func New(config Config) *Worker {
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	w := &Worker{config: config, self: config.Mesh.Self(), shares: map[link.ExecutionID]*Share{}}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.handle(link.ControlProtocol, w.serveControl)
	w.handle(link.PageProtocol, w.servePages)
	return w
}

// Close ends the work for other peers and waits for it. Shares from [Worker.Start] are their callers' to close.
func (w *Worker) Close() {
	w.mu.Lock()
	w.cancel()
	w.mu.Unlock()
	w.serving.Wait()
}

func (w *Worker) handle(protocol string, serve func(link.Stream) error) {
	w.config.Mesh.Handle(protocol, func(s link.Stream) {
		if !w.admit() {
			_ = s.Reset()
			return
		}
		defer w.serving.Done()
		defer link.Bind(w.ctx, s)()
		err := guard(func() error { return serve(s) })
		if failure, ours := errors.AsType[*sqlerr.Error](err); ours && failure.Stack != "" {
			w.config.Logger.Error("serving a peer panicked", "protocol", protocol, "error", failure.Msg, "stack", failure.Stack)
		} else if err != nil {
			w.config.Logger.Debug("a peer's stream ended early", "protocol", protocol, "error", err)
		}
	})
}

func (w *Worker) admit() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return false
	}
	w.serving.Add(1)
	return true
}

// guard turns a panic in work into an error.
func guard(work func() error) (err error) {
	defer sqlerr.Recover(&err)
	return work()
}

// change edits the worker under its lock, and has all who wait look again.
func (w *Worker) change(edit func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit()
	w.changed.Wake()
}

// AwaitIdle waits until the worker has no share, or until ctx ends.
func (w *Worker) AwaitIdle(ctx context.Context) error {
	return w.changed.Until(ctx, &w.mu, func() bool { return len(w.shares) == 0 })
}
