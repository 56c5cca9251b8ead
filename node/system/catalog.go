package system

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"shoal/catalog/store"
	"shoal/catalog/types"
	"shoal/connectors/cache"
	"shoal/connectors/connector"
	"shoal/gossip"
	"shoal/node/admission"
	"shoal/node/ask"
	"shoal/node/history"
	"shoal/node/link"
	"shoal/node/worker"
	"shoal/operators/memory"
)

// Name is the name of the catalog, and of its connector.
const Name = "system"

// Config is what the catalog reports on.
type Config struct {
	Mesh    link.Mesh
	Members func() []gossip.Member
	Store   *store.Store
	History *history.History
	Tasks   func() []worker.Task
	Workers int
	Memory  *memory.Pool
	Cache   *cache.Cache
}

type catalog struct {
	Config
	tables []*table
	loads  *ask.Service[struct{}, row]
	tasks  *ask.Service[struct{}, []row]
}

// New returns the catalog system, and answers the other peers' catalogs about this peer.
func New(config Config) connector.Connector {
	c := &catalog{Config: config}
	c.loads = ask.Serve(config.Mesh, "load/1", c.loadHere)
	c.tasks = ask.Serve(config.Mesh, "tasks/1", c.tasksHere)
	runtime := func(table string) connector.Name { return connector.Name{Schema: "runtime", Table: table} }
	c.tables = []*table{
		{runtime("members"), Columns("name, address, state, version"), c.memberRows},
		{runtime("nodes"), Columns("name, address, version, " + loadColumns + ", load bigint"), c.nodeRows},
		{runtime("queries"), Columns(queryColumns), c.queryRows},
		{runtime("tasks"), Columns(taskColumns), c.taskRows},
		{connector.Name{Schema: "metadata", Table: "conflicts"}, Columns("kind, name, reason, definition, written timestamp(6)"), c.conflictRows},
	}
	return c
}

func (c *catalog) Schemas(context.Context) ([]string, error) {
	return []string{"metadata", "runtime"}, nil
}

func (c *catalog) Tables(_ context.Context, schema string) ([]string, error) {
	return list(c.tables, schema)
}

func (c *catalog) Table(_ context.Context, name connector.Name) (connector.Table, error) {
	return find(c.tables, name)
}

func (c *catalog) NewReader(*connector.Scan) (connector.Reader, error) { return reader{}, nil }

func (c *catalog) memberRows(context.Context) (rows []row, _ error) {
	for _, m := range c.Members() {
		if m.State == gossip.Alive && m.Tags[link.DrainingTag] != "" {
			m.State = "draining"
		}
		rows = append(rows, Texts(m.Name, m.Addr, string(m.State), m.Version))
	}
	return rows, nil
}

const loadColumns = "workers bigint, memory_limit bigint, memory_used bigint, cache_bytes bigint, cache_hits bigint, cache_misses bigint"

func (c *catalog) loadHere(struct{}) (row, error) {
	cached := c.Cache.Stats()
	return integers(int64(c.Workers), c.Memory.Limit(), c.Memory.Used(), cached.Bytes, cached.Hits, cached.Misses), nil
}

func (c *catalog) nodeRows(ctx context.Context) (rows []row, _ error) {
	loads := c.loads.All(ctx, struct{}{})
	for _, m := range c.Members() {
		if m.State == gossip.Alive {
			load, err := strconv.ParseInt(m.Tags[admission.LoadTag], 10, 64)
			gossiped := row{types.IntValue(load)}
			gossiped[0].Null = err != nil
			rows = append(rows, slices.Concat(Texts(m.Name, m.Addr, m.Version), fit(loads[m.Name], Columns(loadColumns)), gossiped))
		}
	}
	return rows, ctx.Err()
}

// fit gives a row from another peer, which may run another release or have sent nothing, the width of columns.
func fit(r row, columns types.Schema) row {
	fitted := optional(make([]int64, len(columns))...)
	copy(fitted, r)
	return fitted
}

const queryColumns = "query_id, state, user, peer, query, created timestamp(6), started timestamp(6), ended timestamp(6), " +
	"row_count bigint, peak_memory bigint, error_code, error, attempt bigint, continued_on, cached boolean"

func (c *catalog) queryRows(ctx context.Context) (rows []row, _ error) {
	for _, q := range c.History.All(ctx) {
		rows = append(rows, slices.Concat(Texts(q.ID, string(q.State), q.User, q.Peer, q.Text),
			optional(q.Created, q.Started, q.Ended), integers(q.Rows, q.PeakMemory), Texts(q.ErrorCode, q.Error),
			integers(q.Attempt), Texts(q.ContinuedOn), row{types.BoolValue(q.Cached)}))
	}
	return rows, ctx.Err()
}

const taskColumns = "query_id, peer, coordinator, state, stage bigint, attempt bigint, splits bigint, " +
	"output_rows bigint, output_bytes bigint, started timestamp(6), ended timestamp(6)"

func (c *catalog) tasksHere(struct{}) (rows []row, _ error) {
	for _, t := range c.Tasks() {
		rows = append(rows, slices.Concat(Texts(t.Query, t.Peer, t.Coordinator, strings.ToUpper(string(t.State))),
			integers(int64(t.Stage), int64(t.Attempt), t.Splits, t.Rows, t.Bytes), optional(micros(t.Started), micros(t.Ended))))
	}
	return rows, nil
}

func (c *catalog) taskRows(ctx context.Context) (rows []row, _ error) {
	tasks, columns := c.tasks.All(ctx, struct{}{}), Columns(taskColumns)
	for _, peer := range slices.Sorted(maps.Keys(tasks)) {
		for _, task := range tasks[peer] {
			rows = append(rows, fit(task, columns))
		}
	}
	return rows, ctx.Err()
}

func (c *catalog) conflictRows(context.Context) (rows []row, _ error) {
	for _, lost := range c.Store.Snapshot().Conflicts() {
		rows = append(rows, slices.Concat(Texts(lost.Kind, lost.Name, lost.Reason, lost.Definition), optional(micros(lost.Time))))
	}
	return rows, nil
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}
