package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"shoal/catalog/store"
	"shoal/cli/format"
	"shoal/cli/shell"
	shoal "shoal/clients/go"
	"shoal/gossip"
	"shoal/node"
	"shoal/planner/syntax"
)

const (
	demoPeers = 3

	demoQuery = `SELECT i_category AS category, count(*) AS sales, sum(ss_net_paid) AS revenue
FROM store_sales JOIN item ON ss_item_sk = i_item_sk JOIN date_dim ON ss_sold_date_sk = d_date_sk
WHERE d_year = 2001
GROUP BY i_category ORDER BY revenue DESC LIMIT 5`

	demoShares = `SELECT peer, count(*) AS tasks, sum(splits) AS splits_read FROM system.runtime.tasks
WHERE query_id IN (SELECT query_id FROM system.runtime.queries WHERE query = ?) GROUP BY peer ORDER BY peer`
)

func (p Process) demoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "Start three peers over sample data, kill one in mid-query, and open the shell", Args: cobra.NoArgs}
	once := cmd.Flags().Bool("once", false, "exit after the sample queries")
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) (err error) {
		d := &demo{Process: p, secret: gossip.NewSecret()}
		if d.dir, err = os.MkdirTemp("", "shoal-demo-"); err != nil {
			return err
		}
		return errors.Join(d.run(cmd.Context(), *once), d.close())
	})
	return cmd
}

type demo struct {
	Process
	dir, secret, password string
	configs               []node.Config
	peers                 []*node.Peer
	servers               []string
	client                *shoal.Client
}

func (d *demo) run(ctx context.Context, once bool) error {
	showing, stop := interruptible(ctx)
	defer stop()
	console, err := d.show(showing)
	if err != nil || once {
		return err
	}
	fmt.Fprintf(d.Log, "\nUntil you leave, Flight SQL clients can log in as %s with the password %s:\n\n", store.AdminName, d.password)
	fmt.Fprintf(d.Log, "  SHOAL_PASSWORD=%s shoal sql --server %s --catalog lake\n", d.password, strings.Join(d.servers, ","))
	fmt.Fprintf(d.Log, "  ADBC  grpc://%[1]s\n  JDBC  jdbc:arrow-flight-sql://%[1]s/?useEncryption=false\n\n", d.servers[0])
	if !isTerminal(d.In) {
		<-showing.Done()
		return nil
	}
	stop()
	return console.Interact(ctx, d.historyFile())
}

func (d *demo) show(ctx context.Context) (*shell.Console, error) {
	base, err := d.base(engineFlags{}, d.quietLogger())
	if err != nil {
		return nil, err
	}
	lake := filepath.Join(d.dir, "lake")
	fmt.Fprintf(d.Log, "Writing sample Parquet files to %s, and starting %d peers.\n", lake, demoPeers)
	var setup errgroup.Group
	setup.Go(func() error { return writeSample(ctx, base, lake) })
	setup.Go(func() error { return d.startPeers(ctx, base) })
	if err := setup.Wait(); err != nil {
		return nil, err
	}
	if d.client, err = shoal.Connect(ctx, shoal.Config{Servers: d.servers, User: store.AdminName, Password: d.password}); err != nil {
		return nil, err
	}

	console := d.console(d.client, format.Table)
	for _, statements := range []string{
		"SELECT name, address FROM system.runtime.nodes",
		"CREATE CATALOG lake USING files WITH (location = " + syntax.QuoteString(lake) + ");\nUSE lake.main;\n" +
			"SET SESSION distribute = 'always'",
		demoQuery,
	} {
		fmt.Fprintf(d.Log, "\n%s;\n", statements)
		console.Timing = statements == demoQuery
		if err := console.Script(ctx, statements); err != nil {
			return nil, err
		}
	}
	fmt.Fprintln(d.Log, "\nHow the peers shared that query, from system.runtime.tasks:")
	console.Timing = false
	if err := console.Script(ctx, demoShares, demoQuery); err != nil {
		return nil, err
	}
	return console, d.showFailover(ctx, console)
}

func (d *demo) startPeers(ctx context.Context, base node.Base) (err error) {
	if d.password, err = newPassword(); err != nil {
		return err
	}
	base.Secret, base.Memory = d.secret, base.Memory/demoPeers
	for i := range demoPeers {
		config := node.Config{Base: base, Name: fmt.Sprint("peer", i+1), Join: d.servers}
		config.DataDir = filepath.Join(d.dir, config.Name)
		config.AdminPassword = func() (string, error) { return d.password, nil }
		if config.Port, err = gossip.FreePort(); err != nil {
			return err
		}
		peer, err := node.Start(ctx, config)
		if err != nil {
			return err
		}
		d.configs, d.peers, d.servers = append(d.configs, config), append(d.peers, peer), append(d.servers, peer.Address())
	}
	return nil
}

func (d *demo) close() (err error) {
	if d.client != nil {
		err = d.client.Close()
	}
	var closing sync.WaitGroup
	for _, peer := range d.peers {
		closing.Go(func() { _ = peer.Close() }) // peers that all leave at once may miss each other's goodbyes
	}
	closing.Wait()
	return errors.Join(err, os.RemoveAll(d.dir))
}
