package worker

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/exchange"
	"shoal/node/link"
	"shoal/operators/memory"
	"shoal/operators/spill"
	"shoal/planner/plan"
)

// A Share is one peer's part in one execution of a query.
type Share struct {
	worker     *Worker
	assignment *link.Assignment
	self       int // in assignment.Peers
	report     func(link.Report)
	account    *memory.Account
	spill      *spill.Space

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup // all goroutines that may touch the account
	closing bool           // guarded by worker.mu

	exchanges  []*exchange.Exchange // by stage
	tasks      []*attempt
	scans      map[int]*splitQueue // by node
	filters    map[plan.FilterID]*awaitedFilter
	connectors map[string]func() (connector.Connector, error)
}

// Start prepares this peer's tasks of a query, which run from [Share.Run] until
// ctx ends. They call report concurrently; it may call [Share.Obey].
func (w *Worker) Start(ctx context.Context, a *link.Assignment, report func(link.Report)) (_ *Share, err error) {
	defer sqlerr.Recover(&err)
	s := &Share{
		worker: w, assignment: a, self: slices.Index(a.Peers, w.self), report: report,
		account: w.config.Memory.Open(a.Query.Options.MemoryLimit), spill: w.config.Spill.Open(),
		scans: map[int]*splitQueue{}, filters: map[plan.FilterID]*awaitedFilter{},
		connectors: map[string]func() (connector.Connector, error){},
	}
	if s.self < 0 {
		return nil, sqlerr.New(sqlerr.PeerLost, "lost peer %s: it has restarted", w.self.Name)
	}
	routes, err := routesOf(a)
	if err != nil {
		return nil, err
	}
	for _, catalog := range a.Query.Catalogs {
		s.connectors[catalog.Name] = sync.OnceValues(func() (connector.Connector, error) { return w.config.Open(catalog) })
	}
	store := s.newStore()
	s.ctx, s.stop = context.WithCancel(ctx)
	for _, stage := range a.Query.Plan.Stages {
		s.exchanges = append(s.exchanges, exchange.New(s.ctx, store, routes[stage.ID], s.self))
		for _, filter := range stage.Filters {
			s.filters[filter.ID] = &awaitedFilter{ready: make(chan struct{})}
		}
		if s.self < len(a.PeersOf(stage)) {
			s.tasks = append(s.tasks, s.newAttempt(stage))
		}
	}
	return s, nil
}

// newStore sizes the query's buffers by its memory limit. Each stage has an output
// and an inbox, whose windows together take no more than a quarter of it.
func (s *Share) newStore() *exchange.Store {
	const minWindow, maxWindow, maxRetained = 256 << 10, 8 << 20, 64 << 20
	config, a := &s.worker.config, s.assignment
	limit := min(cmp.Or(a.Query.Options.MemoryLimit, config.Memory.Limit()), config.Memory.Limit())
	windows := 2 * int64(len(a.Query.Plan.Stages))
	store := &exchange.Store{Account: s.account, Cores: config.Cores, Window: min(max(limit/4/windows, minWindow), maxWindow)}
	if len(a.Peers) > 1 { // a peer on its own has nobody to read a page again for
		store.Retain = min(limit/32, maxRetained)
	}
	return store
}

// Result returns the reader of the query's result. It is called once, on the coordinator.
func (s *Share) Result() *exchange.Reader { return s.exchanges[len(s.exchanges)-1].Receive() }

// Run starts the tasks and the transfers that they read, and returns at once.
func (s *Share) Run() {
	for _, t := range s.tasks {
		s.spawn(t.run)
	}
	for stage, e := range s.exchanges {
		for producer, partition := range e.Sources() {
			s.spawn(func() error { return s.fetch(stage, producer, partition) })
		}
	}
	s.worker.change(func() { s.worker.shares[s.assignment.Execution] = s })
}

// spawn runs work on a goroutine of the share, and fails the query if it fails.
func (s *Share) spawn(work func() error) {
	s.running.Go(func() { s.fail(guard(work)) })
}

// fail reports err, if there is one, and leaves the rest to the coordinator.
// Were the share to stop by itself, the streams that it broke might be heard of before the cause.
func (s *Share) fail(err error) {
	if err == nil || s.ctx.Err() != nil {
		return
	}
	failure := sqlerr.From(err)
	if failure.Stack != "" {
		s.worker.config.Logger.Error("a task panicked", "query", s.assignment.Query.ID, "error", failure.Msg, "stack", failure.Stack)
	}
	s.report(link.Report{Failed: failure})
}

// Obey carries out an order of the coordinator, without waiting.
func (s *Share) Obey(order link.Order) {
	switch {
	case order.Grant != nil:
		s.scans[order.Grant.Scan].fill(order.Grant)
	case order.Filter != nil:
		s.filters[order.Filter.ID].resolve(order.Filter.Keys)
	case order.Stop:
		s.stop()
	}
}

// PeakMemory returns the most that the query has held on this peer.
func (s *Share) PeakMemory() int64 {
	_, peak := s.account.Usage()
	return peak
}

// Close stops the share, waits for its goroutines and frees its memory, and with
// that any batch of the result. It is called once.
func (s *Share) Close() {
	w := s.worker
	s.stop()
	w.mu.Lock()
	s.closing = true
	w.mu.Unlock()
	s.running.Wait()
	s.account.Close()
	s.spill.Close()

	w.change(func() {
		delete(w.shares, s.assignment.Execution)
		for _, t := range s.tasks {
			w.recent.add(t.snapshot())
		}
	})
}
