package history

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
	"shoal/node/link/linktest"
)

func succeed(context.Context) error { return nil }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, mesh link.Mesh, dir string) *History {
	t.Helper()
	h, err := Open(Config{Mesh: mesh, Dir: dir, Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	t.Cleanup(func() { check(t, h.Close()) })
	return h
}

func finish(t *testing.T, h *History, id string) {
	t.Helper()
	check(t, planned(t, h, id, "").Run(t.Context(), succeed))
}

func planned(t *testing.T, h *History, id, text string) *Entry {
	t.Helper()
	e := h.Add(id, "ann", text, false)
	check(t, e.Plan(t.Context(), succeed))
	return e
}

// running returns once e runs, with the channel of its end.
func running(ctx context.Context, e *Entry) <-chan error {
	started, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- e.Run(ctx, func(ctx context.Context) error { close(started); <-ctx.Done(); return ctx.Err() })
	}()
	<-started
	return ended
}

func TestAnyPeerListsAndKills(t *testing.T) {
	var network linktest.Network
	a, b := open(t, network.Join("a"), ""), open(t, network.Join("b"), "")
	waiting, ended := planned(t, a, "waiting", "SELECT '\xff'"), running(t.Context(), planned(t, a, "busy", "SELECT 2"))
	if got := b.All(t.Context()); len(got) != 2 || got[0].State != Planned || got[1].State != Running || got[1].Peer != "a" {
		t.Fatalf("got %+v", got)
	}
	if !b.Kill(t.Context(), "busy", "enough") || !b.Kill(t.Context(), "waiting", "enough") || b.Kill(t.Context(), "absent", "enough") {
		t.Fatal("Kill is wrong about what it found")
	}
	for _, err := range []error{<-ended, waiting.Run(t.Context(), succeed)} {
		if !sqlerr.Is(err, sqlerr.QueryCanceled) || err.Error() != "enough" {
			t.Errorf("got %v", err)
		}
	}
	if b.Kill(t.Context(), "busy", "again") || a.Counts()[Canceled] != 2 {
		t.Errorf("the queries have not ended once each: %v", a.Counts())
	}
}

func TestBoundsSpareWhatRuns(t *testing.T) {
	h := open(t, link.Alone("a"), "")
	ctx, cancel := context.WithCancel(t.Context())
	ended, late := running(ctx, planned(t, h, "busy", strings.Repeat("é", maxTextBytes))), planned(t, h, "late", "")
	for i := range Capacity + 10 {
		planned(t, h, fmt.Sprint("never fetched ", i), "")
		finish(t, h, fmt.Sprint(i))
	}
	if all := h.All(ctx); len(all) != 2*Capacity || all[0].ID != "busy" || len(all[0].Text) > maxTextBytes+8 || all[1].ID == "late" {
		t.Errorf("kept %d queries, from %s and %s", len(all), all[0].ID, all[1].ID)
	}
	lateEnded := running(ctx, late)
	if !h.Kill(ctx, "late", "enough") {
		t.Error("a query that was forgotten before it ran cannot be killed")
	}
	cancel()
	if <-ended == nil || <-lateEnded == nil {
		t.Error("a canceled query succeeded")
	}
}

func BenchmarkStatement(b *testing.B) {
	h, err := Open(Config{Mesh: link.Alone("a"), Dir: b.TempDir(), Logger: slog.Default()})
	if err != nil {
		b.Fatal(err)
	}
	defer h.Close()
	for b.Loop() {
		e := h.Add("id", "ann", "SELECT 1", false)
		_, _ = e.Plan(b.Context(), succeed), e.Run(b.Context(), succeed)
	}
}
