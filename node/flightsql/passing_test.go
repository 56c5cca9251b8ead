package flightsql_test

import (
	"context"
	"testing"
	"time"
)

func TestAStandbyThatCannotPlanOrSeesOtherDataPassesTheReadBack(t *testing.T) {
	clients := start(t, 2, asADBC)
	home, away := clients[0], clients[1]
	home.run("CREATE VIEW memory.default.v AS SELECT 1 AS n")
	const query = "SELECT * FROM memory.default.v"

	// A result that nobody reads keeps the peer draining.
	ctx, hangUp := context.WithCancel(home.ctx)
	const ten = "(VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)"
	home.run("CREATE TABLE memory.default.t AS SELECT 1 AS n FROM " + ten + " a, " + ten + " b, " + ten + " c")
	must(home.DoGet(ctx, must(home.Execute(ctx, "SELECT * FROM memory.default.t a, memory.default.t b, memory.default.t c")).Endpoint[0].Ticket))
	drained := make(chan error)
	go func() { drained <- home.peer.Drain(ctx, time.Hour) }()
	for deadline := time.Now().Add(time.Minute); home.locations(query)[0] != "grpc://"+away.peer.Address(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a draining peer does not pass reads on")
		}
	}

	read := must(home.Execute(home.ctx, query))
	home.run("DROP VIEW memory.default.v")
	away.want(away.fetch(read, nil), "error: cannot take the query over")
	home.want(home.fetch(read, nil), "1")

	home.run("CREATE CATALOG sample USING tpcds")
	home.run("CREATE VIEW memory.default.v AS SELECT count(*) FROM sample.tiny.date_dim")
	read = must(home.Execute(home.ctx, query))
	away.want(away.fetch(read, nil), "73049")
	home.run("CREATE OR REPLACE VIEW memory.default.v AS SELECT count(*) FROM sample.tiny.time_dim")
	away.want(away.fetch(read, nil), "error: it sees other data")
	home.want(home.fetch(read, nil), "73049")
	if hangUp(); <-drained != nil {
		t.Error("the drain failed")
	}
}
