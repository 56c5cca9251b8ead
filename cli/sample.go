package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"shoal/catalog/types"
	"shoal/cli/format"
	"shoal/cli/shell"
	"shoal/node"
	"shoal/node/session"
)

// writeSample writes a star of TPC-DS tables at scale factor 1, as the tpcds connector makes them.
// The sales have all their rows, so that each peer gets some, and few of their columns, so that it is quick.
func writeSample(ctx context.Context, base node.Base, dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	embedded, err := node.Embed(ctx, base, "")
	if err != nil {
		return err
	}
	defer embedded.Close()
	if _, err := (shell.Embedded{Embedded: embedded}).Run(ctx, "CREATE CATALOG sample USING tpcds", nil, nil); err != nil {
		return err
	}
	var writing errgroup.Group
	for table, columns := range map[string]string{
		"store_sales": "ss_sold_date_sk, ss_item_sk, ss_store_sk, ss_quantity, ss_net_paid",
		"item":        "*",
		"date_dim":    "*",
		"store":       "*",
	} {
		writing.Go(func() error {
			return writeQuery(ctx, *embedded, "SELECT "+columns+" FROM sample.sf1."+table, filepath.Join(dir, table+".parquet"))
		})
	}
	return writing.Wait()
}

// writeQuery takes a copy of the engine, which is a session of its own.
func writeQuery(ctx context.Context, embedded node.Embedded, query, path string) error {
	described, err := embedded.Engine.Describe(ctx, session.State{}, query)
	if err != nil {
		return err
	}
	columns := make([]string, len(described.Schema))
	for i, c := range described.Schema {
		// Parquet has no char, so its padding would become part of the value.
		if columns[i] = c.Name; c.Type.Kind == types.KindChar {
			columns[i] = fmt.Sprintf("rtrim(CAST(%[1]s AS varchar)) AS %[1]s", c.Name)
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	console := shell.Console{Conn: shell.Embedded{Embedded: &embedded}, Format: format.Parquet, Out: file, Log: io.Discard}
	return errors.Join(console.Script(ctx, "SELECT "+strings.Join(columns, ", ")+" FROM ("+query+")"), file.Close())
}
