package worker

import (
	"context"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/exchange"
	"shoal/node/link"
	"shoal/operators/memory"
	"shoal/operators/spill"
)

// A Share is one peer's part in one execution of a query, and in those that adopt it.
type Share struct {
	worker     *Worker
	query      *link.Query
	account    *memory.Account
	spill      *spill.Space
	pages      *exchange.Store
	connectors map[string]func() (connector.Connector, error)

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup // all goroutines that may touch the account

	// These are guarded by worker.mu.
	closing  bool
	orphaned bool

	mu                sync.Mutex // guards the rest, and the attempts
	assignment        *link.Assignment
	report            func(link.Report) // called under the lock, so that reports are in the order of their events
	epoch, generation int
	peers             []link.Peer
	covers            [][]source // by stage
	attempts          map[link.AttemptID]*attempt
	filters           filters
	listings          map[int][]connector.Split // by scan, on a standby
	transfers         map[*transfer]bool
}

// Start gives this peer its share of an execution, which does nothing until it is given orders.
// It calls report, which must not wait, until it is closed.
func (w *Worker) Start(ctx context.Context, a *link.Assignment, report func(link.Report)) (*Share, error) {
	if a.To != w.self {
		return nil, errRestarted
	}
	if a.Adopts != nil {
		if s := w.takeOver(ctx, a, report); s != nil {
			return s, nil
		}
		report(link.Report{Inventory: new(link.Inventory)})
	}
	s := &Share{
		worker: w, query: &a.Query, assignment: a, report: report,
		account: w.config.Memory.Open(a.Query.Options.MemoryLimit), spill: w.config.Spill.Open(),
		connectors: map[string]func() (connector.Connector, error){}, covers: make([][]source, len(a.Query.Plan.Stages)),
		attempts: map[link.AttemptID]*attempt{}, filters: newFilters(a.Query.Plan),
		listings: map[int][]connector.Split{}, transfers: map[*transfer]bool{},
	}
	for _, catalog := range a.Query.Catalogs {
		s.connectors[catalog.Name] = sync.OnceValues(func() (connector.Connector, error) { return w.config.Open(catalog) })
	}
	s.pages = exchange.NewStore(s.sizeExchanges())
	s.ctx, s.stop = context.WithCancel(context.Background())
	w.change(func() { w.shares[a.Execution] = s })
	return s, nil
}

// sizeExchanges sizes the query's buffers by its memory limit. Each stage has an output
// and inboxes, whose windows together take no more than a quarter of it.
func (s *Share) sizeExchanges() exchange.Config {
	const minWindow, maxWindow, maxRetained = 256 << 10, 8 << 20, 512 << 20
	limit, windows := s.account.Limit(), 2*int64(len(s.query.Plan.Stages))
	config := exchange.Config{Account: s.account, Spill: s.spill, Cores: s.worker.config.Cores, Window: min(max(limit/4/windows, minWindow), maxWindow)}
	if s.query.Options.Failover && s.assignment.Slots > 1 { // a peer on its own has nobody to read a page again for
		config.Retain = min(limit/8, maxRetained)
	}
	return config
}

// dictionaryRoom returns the bytes of dictionaries that one fetch may bring. They
// cannot spill, so those of all stages and peers take about an eighth of the limit at most.
func (s *Share) dictionaryRoom() int {
	const most = 64 << 20
	return int(min(s.account.Limit()/8/int64(len(s.covers)*len(s.peers)), most))
}

// HoldBack returns how many bytes of the result may be made before any is read.
func (s *Share) HoldBack() int64 { return min(s.query.Options.HoldBack, s.account.Limit()/8) }

// Output returns the output of an attempt that has been launched here.
func (s *Share) Output(id link.AttemptID) *exchange.Output {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attempts[id].output
}

// Obey carries out an order of the coordinator, without waiting. Calls must not overlap each other or Close.
func (s *Share) Obey(order link.Order) {
	if order.Change != nil {
		defer s.worker.change(func() {}) // for the fetches that came first
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case order.Change != nil:
		s.apply(order.Change)
	case order.Grant != nil:
		s.attempts[order.Grant.Attempt].scans[order.Grant.Scan].fill(order.Grant)
	case order.Filter != nil:
		s.filters[order.Filter.ID].resolve(order.Filter.Keys)
	case order.Listing != nil:
		s.listings[order.Listing.Scan] = order.Listing.Splits
	case order.Cancel != 0:
		s.attempts[order.Cancel].cancel(nil)
	case order.Stop:
		s.stop()
	}
}

// tell sends a report.
func (s *Share) tell(report link.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report(report)
}

// describe turns err into a failure for the user, and logs it if it was a panic.
func (s *Share) describe(err error) *sqlerr.Error {
	failure := sqlerr.From(err)
	if failure.Stack != "" {
		s.worker.config.Logger.Error("a task panicked", "query", s.query.ID, "error", failure.Msg, "stack", failure.Stack)
	}
	return failure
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
	w.change(func() { s.closing = true })
	s.running.Wait()
	s.pages.Close()
	s.account.Close()
	s.spill.Close()

	w.change(func() {
		delete(w.shares, s.assignment.Execution)
		for _, t := range s.tasks() {
			w.recent.add(t)
		}
	})
}
