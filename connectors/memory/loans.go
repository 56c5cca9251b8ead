package memory

import (
	"runtime"
	"sync"
	"weak"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
)

// Loans find the segment that a split names, even if no table has it any more.
//
// Nothing tells a connector when a query ends, so the garbage collector decides:
// a split's Data points into its segment, which therefore lives as long as the
// split or the table that it came from, and no longer.
type loans struct {
	segments sync.Map // of weak.Pointer[segment], by id
}

func (l *loans) lend(s *segment) connector.Split {
	id := string(s.id[:])
	if _, known := l.segments.LoadOrStore(id, weak.Make(s)); !known {
		runtime.AddCleanup(s, func(id string) { l.segments.Delete(id) }, id)
	}
	return connector.Split{Key: id, Rows: int64(s.rows), Data: s.id[:]}
}

func (l *loans) find(split connector.Split) (*segment, error) {
	if pointer, ok := l.segments.Load(string(split.Data)); ok {
		if s := pointer.(weak.Pointer[segment]).Value(); s != nil {
			return s, nil
		}
	}
	return nil, sqlerr.New(sqlerr.SourceChanged, "this peer does not hold the rows of the memory table that the query began with")
}
