package slt

import (
	"flag"
	"testing"

	"shoal/e2e/trino"
)

var (
	trinoPrefix  = flag.String("trino", "", "start Trino from this conda environment, which has trino-server")
	trinoRunning = flag.Bool("trino-running", false, "use the Trino that listens in this network namespace, and empty its catalog memory")
)

// needTrino returns once a Trino with the catalogs memory and lake answers, until the test ends.
func needTrino(t *testing.T) {
	if *trinoRunning {
		must(t, trino.CheckNetwork())
		return
	}
	if *trinoPrefix == "" {
		t.Skip("needs Trino: see `task trino`")
	}
	server, err := trino.Start(t.Context(), trino.Config{
		Prefix:   *trinoPrefix,
		Dir:      t.TempDir(),
		JVM:      "-Xmx2g -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
		Plugins:  []string{"memory", "teradata-functions"},
		Catalogs: map[string]string{"memory": "connector.name=memory", "lake": "connector.name=memory"},
	})
	must(t, err)
	t.Cleanup(server.Kill)
	must(t, server.AwaitWorker(t.Context(), "lake.default"))
}
