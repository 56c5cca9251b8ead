package node

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
	"shoal/gossip"
	"shoal/node/admission"
	"shoal/node/auth"
	"shoal/node/history"
	"shoal/node/link"
	"shoal/node/worker"
)

// status is what the HTTP port shows of a peer that is ready.
type status struct {
	users   *store.Store
	mesh    *gossip.Mesh
	metrics http.Handler
}

func (p *Peer) routes() http.Handler {
	whenReady := func(serve func(*status, http.ResponseWriter, *http.Request)) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if s := p.ready.Load(); s != nil {
				serve(s, w, r)
			} else {
				http.Error(w, "this peer is joining its mesh, or stopping", http.StatusServiceUnavailable)
			}
		}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.Handle("GET /readyz", whenReady((*status).serveReadiness))
	routes.Handle("GET /metrics", whenReady((*status).serveMetrics))
	return routes
}

func (s *status) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	if s.mesh.Self().Tags[link.DrainingTag] != "" {
		http.Error(w, "this peer is draining", http.StatusServiceUnavailable)
		return
	}
	if err := s.users.Admit(store.User{}); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *status) serveMetrics(w http.ResponseWriter, r *http.Request) {
	credential, _ := auth.Credential(r.Header.Values("Authorization"), "Basic")
	if _, err := auth.Basic(r.Context(), s.users, credential); sqlerr.Is(err, sqlerr.Fenced) {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	} else if err != nil {
		w.Header().Set("WWW-Authenticate", `Basic realm="shoal"`)
		http.Error(w, "the metrics need a user name and its password", http.StatusUnauthorized)
		return
	}
	s.metrics.ServeHTTP(w, r)
}

func newStatus(e *engine, mesh *gossip.Mesh) *status {
	registry := prometheus.NewRegistry()
	liveHeap := collectors.WithGoCollectorRuntimeMetrics(collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile("^/gc/heap/live:")})
	registry.MustRegister(collectors.NewGoCollector(liveHeap), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// A name that ends in _total is a counter, and any other a gauge.
	add := func(name, help string, labels prometheus.Labels, read func() int64) {
		opts, value := prometheus.Opts{Namespace: "shoal", Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) }
		if strings.HasSuffix(name, "_total") {
			registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts(opts), value))
		} else {
			registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts(opts), value))
		}
	}
	add("peers", "Live peers in the mesh.", nil, func() int64 { return int64(len(mesh.View().Alive())) })
	add("peer_streams", "Open streams to and from other peers.", nil, mesh.Streams)
	add("tasks_running", "This peer's tasks, whichever peer coordinates them.", nil, func() int64 {
		return int64(len(slices.DeleteFunc(e.Coordinator.Tasks(), func(t worker.Task) bool { return t.State != worker.Running })))
	})
	add("memory_limit_bytes", "What queries, caches and memory tables may hold.", nil, e.pool.Limit)
	add("memory_used_bytes", "What queries, caches and memory tables hold.", nil, e.pool.Used)
	add("spill_bytes", "What spill files hold.", nil, e.spill.Used)
	add("column_cache_bytes", "What the column cache holds.", nil, func() int64 { return e.columns.Stats().Bytes })
	add("column_cache_hits_total", "Column chunks found in the cache.", nil, func() int64 { return e.columns.Stats().Hits })
	add("column_cache_misses_total", "Column chunks not found in the cache.", nil, func() int64 { return e.columns.Stats().Misses })
	add("result_cache_bytes", "What the result cache holds.", nil, func() int64 { return e.Results.Stats().Bytes })
	add("result_cache_hits_total", "Queries answered from the result cache.", nil, func() int64 { return e.Results.Stats().Hits })
	add("result_cache_misses_total", "Queries whose result was looked for and not found.", nil, func() int64 { return e.Results.Stats().Misses })
	add("queries_running", "Running queries that this peer coordinates.", nil, func() int64 { return e.History.Counts()[history.Running] })
	for size, queue := range map[string]*admission.Queue{"small": e.Admission.Small, "large": e.Admission.Large} {
		labels := prometheus.Labels{"size": size}
		add("queries_admitted", "Queries that hold a slot.", labels, func() int64 { return queue.Stats().Running })
		add("queries_paused", "Queries that have lent their slot while their client does not read.", labels, func() int64 { return queue.Stats().Paused })
		add("queries_queued", "Queries that wait for a slot.", labels, func() int64 { return queue.Stats().Queued })
		add("queries_refused_total", "Queries that found the queue full.", labels, func() int64 { return queue.Stats().Refused })
	}
	for _, state := range []history.State{history.Finished, history.Failed, history.Canceled} {
		add("queries_total", "Queries that this peer coordinated, by how they ended.", prometheus.Labels{"state": strings.ToLower(string(state))},
			func() int64 { return e.History.Counts()[state] })
	}
	return &status{e.Store, mesh, promhttp.HandlerFor(registry, promhttp.HandlerOpts{})}
}
