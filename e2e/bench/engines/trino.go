package engines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/oracle"
	"shoal/e2e/trino"
)

// trinoJVM is what Trino's guide to deployment advises for speed.
const trinoJVM = "-XX:+UseG1GC -XX:G1HeapRegionSize=32M -XX:+ExplicitGCInvokesConcurrent -XX:ReservedCodeCacheSize=512M " +
	"-XX:PerMethodRecompilationCutoff=10000 -XX:PerBytecodeRecompilationCutoff=10000 -Djdk.nio.maxCachedBufferSize=2000000"

const hiveCatalog = `connector.name=hive
hive.metastore=file
hive.metastore.catalog.dir=file://%s/metastore
hive.metastore-cache-ttl=1d
hive.timestamp-precision=MICROSECONDS
`

// Trino starts a server in an empty folder, with the Hive catalog lake and no tables.
func (s Setup) Trino(ctx context.Context, dir string) (*trino.Server, error) {
	return trino.Start(ctx, trino.Config{
		Prefix:     os.Getenv("SHOAL_TRINO"),
		Dir:        dir,
		JVM:        fmt.Sprintf("%s -Xmx%d -XX:ActiveProcessorCount=%d", trinoJVM, s.Memory, s.Threads),
		Properties: fmt.Sprintf("query.max-memory-per-node=%dB\nmemory.heap-headroom-per-node=%dB\n", s.Memory*3/4, s.Memory/5),
		Plugins:    []string{"hive"},
		Catalogs:   map[string]string{"lake": fmt.Sprintf(hiveCatalog, dir)},
	})
}

func (s Setup) trino(ctx context.Context) (Rival, error) {
	dir, err := os.MkdirTemp("", "shoal-trino-")
	if err != nil {
		return Rival{}, err
	}
	server, err := s.Trino(ctx, dir)
	if err != nil {
		return Rival{}, errors.Join(err, os.RemoveAll(dir))
	}
	session := trino.NewSession()
	rival := Rival{stopwatch.Runner{Name: "Trino", Engine: session, Coarse: true}, func() error {
		server.Kill()
		return os.RemoveAll(dir)
	}}
	if err := s.declareTables(ctx, server, session, dir); err != nil {
		return Rival{}, errors.Join(err, rival.Close())
	}
	return rival, nil
}

// declareTables makes each table an external one of Hive, and analyses it.
func (s Setup) declareTables(ctx context.Context, server *trino.Server, session *trino.Session, dir string) error {
	statements, err := s.declarations(ctx, dir)
	if err != nil {
		return err
	}
	if _, err := session.Run(ctx, "CREATE SCHEMA lake.main"); err != nil {
		return err
	}
	if err := server.AwaitWorker(ctx, "lake.main"); err != nil {
		return err
	}
	for _, statement := range append([]string{"USE lake.main"}, statements...) {
		if _, err := session.Run(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// declarations takes the columns from DuckDB. Hive's tables are folders, so a lone file is linked into one below dir.
func (s Setup) declarations(ctx context.Context, dir string) (statements []string, err error) {
	tables, err := oracle.Tables(s.Dir)
	if err != nil {
		return nil, err
	}
	db, err := oracle.Open(oracle.Config{})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	for _, t := range tables {
		folder := t.Path
		if !t.Folder {
			folder = filepath.Join(dir, "tables", t.Name)
			if err := errors.Join(os.MkdirAll(folder, 0o700), os.Symlink(t.Path, filepath.Join(folder, "all.parquet"))); err != nil {
				return nil, err
			}
		}
		columns, err := db.Strings(ctx, "SELECT column_name || ' ' || replace(column_type, 'TIMESTAMP', 'TIMESTAMP(6)') FROM (DESCRIBE FROM "+t.Scan()+")")
		if err != nil {
			return nil, err
		}
		statements = append(statements,
			fmt.Sprintf("CREATE TABLE %s (%s) WITH (format = 'PARQUET', external_location = %s)", t.Name, strings.Join(columns, ", "), oracle.Quote("file://"+folder)),
			"ANALYZE "+t.Name)
	}
	return statements, nil
}
