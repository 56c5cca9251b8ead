package coordinator

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/node/link"
	"shoal/node/link/linktest"
	"shoal/node/worker"
	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// A table has one column, which counts up from 0 through its splits.
type table struct {
	connector.Table
	splits, rows int // rows in each split
	// listing and reading, if set, are called first.
	listing func(ctx context.Context) error
	reading func(ctx context.Context, peer string, split int) error
	// closing, if set, is called after a split's rows.
	closing func(peer string, split int) error
	live    bool // each reading of a split gives other values

	mu      sync.Mutex
	read    map[string]int // splits, by peer
	filters map[string][]connector.KeyFilter
}

func (t *table) Splits(ctx context.Context, _ *connector.Request) (splits []connector.Split, err error) {
	if t.listing != nil {
		err = t.listing(ctx)
	}
	for i := range t.splits {
		splits = append(splits, connector.Split{Key: strconv.Itoa(i)})
	}
	return splits, err
}

func (t *table) splitsRead() (total int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, n := range t.read {
		total += n
	}
	return total
}

// A source is the connector and the reader of a cluster's tables on one peer.
type source struct {
	connector.Connector
	cluster *cluster
	peer    string
	scan    *connector.Scan
}

func (s source) NewReader(scan *connector.Scan) (connector.Reader, error) {
	s.scan = scan
	return s, nil
}

func (s source) Read(ctx context.Context, split connector.Split, out pipeline.Sink) error {
	known, _ := s.cluster.tables.Load(s.scan.Table.Table)
	t := known.(*table)
	i, _ := strconv.Atoi(split.Key)
	t.mu.Lock()
	t.read[s.peer]++
	t.filters[s.peer] = s.scan.Keys
	t.mu.Unlock()
	if t.reading != nil {
		if err := t.reading(ctx, s.peer, i); err != nil {
			return err
		}
	}
	values := make([]int64, t.rows)
	for row := range values {
		values[row] = int64(i*t.rows + row)
	}
	if t.live {
		for row, offset := 0, rand.Int64N(1<<20)<<32; row < len(values); row++ {
			values[row] += offset
		}
	}
	for b := range vector.Batches([]*vector.Vector{vector.Of(types.BigInt, values, nil)}, 0, t.rows) {
		passed := *b
		for _, key := range s.scan.Keys {
			passed.Sel = key.Filter.NewSelector().Select(b.Columns[0], passed.Sel)
		}
		if err := out.Push(&passed); err != nil {
			return err
		}
	}
	if t.closing != nil {
		return t.closing(s.peer, i)
	}
	return nil
}

// A cluster is peers named a, b, c and so on, and builds plans for them.
type cluster struct {
	testing.TB
	network linktest.Network
	peers   []*Coordinator
	pools   []*memory.Pool
	spill   *spill.Store
	tables  sync.Map

	ids    plan.IDs
	stages []*stages.Stage
	nodes  int
}

func (c *cluster) add(mesh link.Mesh) {
	pool := memory.NewPool(1 << 30)
	c.pools = append(c.pools, pool)
	c.peers = append(c.peers, New(Config{
		Mesh: mesh, Cores: pipeline.NewScheduler(2), Memory: pool, Spill: c.spill,
		Open: func(catalog Catalog) (connector.Connector, error) {
			if catalog.Properties["planned"] != "yes" {
				return nil, fmt.Errorf("opened %+v", catalog)
			}
			return source{cluster: c, peer: mesh.Self().Name}, nil
		},
	}))
}

// simulate runs test on peers in memory and on a fake clock. A hang fails it, and so
// does any goroutine, stream, task or byte that is left over before the peers close.
func simulate(t *testing.T, peers int, test func(c *cluster)) {
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{TB: t}
		for i := range peers {
			c.add(c.network.Join(string(rune('a' + i))))
		}
		test(c)
		time.Sleep(worker.Lease + 2*windDownPatience)
		c.requireIdle()
		if open := c.network.Streams(); open > 0 {
			t.Errorf("%d streams are still open", open)
		}
	})
}

func (c *cluster) requireIdle() {
	for i, peer := range c.peers {
		if used := c.pools[i].Used(); used != 0 {
			c.Errorf("peer %d still holds %d bytes", i, used)
		}
		for _, task := range peer.Tasks() {
			if task.State == worker.Running {
				c.Errorf("still running: %+v", task)
			}
		}
	}
}

func (c *cluster) node(op plan.Op, inputs ...*plan.Node) *plan.Node {
	c.nodes++
	return &plan.Node{Op: op, Inputs: inputs, ID: c.nodes}
}

func (c *cluster) scan(t *table, filters ...plan.FilterID) *plan.Node {
	name, column := strconv.Itoa(c.nodes), c.ids.Column("n", types.BigInt)
	t.read, t.filters = map[string]int{}, map[string][]connector.KeyFilter{}
	c.tables.Store(name, t)
	op := &plan.Scan{Catalog: "test", Table: t, Request: connector.Request{Table: connector.Name{Table: name}, Columns: []expr.Column{column}}}
	for _, id := range filters {
		op.RuntimeFilters = append(op.RuntimeFilters, plan.FilterTarget{ID: id, Column: column.ID})
	}
	return c.node(op)
}

// Where a stage runs.
const spread, single = true, false

// stage ends a stage at root, shuffling by its first column if at all.
func (c *cluster) stage(root *plan.Node, spread bool, routing stages.Routing, filters ...stages.RuntimeFilter) *stages.Stage {
	s := &stages.Stage{ID: len(c.stages), Root: root, Spread: spread, Output: stages.Output{Routing: routing, Keys: []int{0}}, Filters: filters}
	for n := range root.All() {
		switch op := n.Op.(type) {
		case *plan.Scan:
			s.Varies = s.Varies || op.Table.(*table).live
		case *plan.Receive:
			s.Varies = s.Varies || c.stages[op.Stage].Varies
		case *plan.Limit:
			s.Varies = true
		}
	}
	c.stages = append(c.stages, s)
	return s
}

func (c *cluster) receive(s *stages.Stage) *plan.Node {
	op := &plan.Receive{Stage: s.ID}
	for i, column := range s.Root.Columns() {
		op.Columns, op.From = append(op.Columns, c.ids.Column(column.Name, column.Type)), append(op.From, i)
	}
	return c.node(op)
}

func (c *cluster) gather(root *plan.Node, filters ...stages.RuntimeFilter) *plan.Node {
	return c.receive(c.stage(root, spread, stages.Gather, filters...))
}

func (c *cluster) join(probe, build *plan.Node, filter plan.FilterID) *plan.Node {
	return c.node(&plan.Join{Keys: []plan.JoinKey{{Left: probe.Columns()[0].Ref(), Right: build.Columns()[0].Ref(), Filter: filter}}}, probe, build)
}

func (c *cluster) count(input *plan.Node) *plan.Node {
	count, _ := aggregate.Resolve("count", nil)
	return c.node(&plan.Aggregate{Measures: []plan.Measure{{Function: count, Outputs: []expr.Column{c.ids.Column("count", types.BigInt)}}}}, input)
}

// query ends the plan at root.
func (c *cluster) query(root *plan.Node, options Options) Query {
	c.stage(root, single, stages.Gather)
	p := &stages.Plan{Stages: c.stages}
	c.stages = nil
	return Query{ID: "q", Plan: p, Options: options, Catalogs: []Catalog{{Name: "test", Properties: map[string]string{"planned": "yes"}}}}
}

// start has peer a coordinate the plan that ends at root.
func (c *cluster) start(root *plan.Node, options Options) *Execution {
	return c.startOn(c.peers[0], c.query(root, options))
}

func (c *cluster) startOn(peer *Coordinator, query Query) *Execution {
	e, err := peer.Start(c.Context(), query)
	if err != nil {
		c.Fatal(err)
	}
	return e
}

// drain returns the first column of the rest of the result.
func drain(e *Execution) (values []int64, err error) {
	defer e.Close()
	for {
		b, err := e.Next(context.Background())
		if b == nil {
			return values, err
		}
		for _, row := range vectortest.Rows(b) {
			values = append(values, row[0].Int.Int64())
		}
	}
}

func (c *cluster) values(e *Execution) []int64 {
	c.Helper()
	values, err := drain(e)
	if err != nil {
		c.Fatal(err, sqlerr.From(err).Stack)
	}
	return values
}

func (c *cluster) requireCount(input *plan.Node, want int) {
	c.Helper()
	if got := c.values(c.start(c.count(input), Options{})); len(got) != 1 || got[0] != int64(want) {
		c.Errorf("counted %v rows, want %d", got, want)
	}
}

func (c *cluster) requireAscending(values []int64, n int) {
	c.Helper()
	for i, value := range values {
		if value != int64(i) {
			c.Fatalf("row %d is %d", i, value)
		}
	}
	if len(values) != n {
		c.Fatalf("got %d rows, want %d", len(values), n)
	}
}
