package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	shoal "shoal/clients/go"
	"shoal/node"
	"shoal/node/admission"
)

const defaultDataDir = "shoal-data"

type nodeOptions struct {
	node.Config
	engine            engineFlags
	adminPasswordFile string
	limits            admission.Limits
	drainTimeout      time.Duration
	logLevel          slog.Level
	logFormat         string
}

func (p Process) nodeCommand() *cobra.Command {
	var o nodeOptions
	cmd := &cobra.Command{
		Use: "node", Short: "Run a peer", Args: cobra.NoArgs,
		Long: "Run a peer until SIGTERM, Ctrl-C or 'shoal drain'. It then hands its work over; a second signal stops it at once.\n\nAll peers of a mesh need the same SHOAL_SECRET. The first takes the password of the user admin from\n" +
			"SHOAL_ADMIN_PASSWORD. Started without them, it generates both into its data folder.",
		RunE: action(func(cmd *cobra.Command, _ []string) error { return p.runNode(cmd.Context(), o) }),
	}
	flags := cmd.Flags()
	o.engine.declare(flags, defaultDataDir)
	flags.StringVar(&o.Name, "name", "", "`NAME` that is unique in the mesh (default the host name and the port)")
	flags.StringVar(&o.Bind, "bind", "127.0.0.1", "`HOST` to listen on")
	flags.StringVar(&o.Advertise, "advertise", "", "`HOST` or HOST:PORT that other peers dial (default --bind)")
	flags.IntVar(&o.Port, "port", shoal.DefaultPort, "the first `PORT` of five")
	flags.StringSliceVar(&o.Join, "join", nil, "`HOST:PORT,…` of peers in the mesh")
	flags.StringVar(&o.adminPasswordFile, "admin-password-file", "", "`FILE` with the first password of admin, in place of SHOAL_ADMIN_PASSWORD")
	tlsFlag(flags, &o.TLS.Enabled)
	flags.StringVar(&o.TLS.CertFile, "tls-cert", "", "PEM `FILE` with a certificate to use in place of one from the mesh's authority")
	flags.StringVar(&o.TLS.KeyFile, "tls-key", "", "PEM `FILE` with the key of --tls-cert")
	flags.StringSliceVar(&o.TLS.PublicAddresses, "public-address", nil, "`HOST,…` that clients dial, for the peer's certificate; failover uses the first")
	flags.IntVar(&o.limits.Running, "max-running", 0, "`N` large queries, and as many small ones, that the peer coordinates at once (default by its cores and memory)")
	flags.IntVar(&o.limits.Queued, "max-queued", admission.DefaultQueued, "`N` large queries, and as many small ones, that may wait")
	flags.DurationVar(&o.ClientTimeout, "client-timeout", 5*time.Minute, "`TIME` that a client may leave a result unread; 0 is for ever")
	flags.DurationVar(&o.drainTimeout, "drain-timeout", 25*time.Second, "`TIME` that a peer that stops gives its queries to end")
	fenceFlag(flags, &o.FenceAfter)
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "`LEVEL`: debug, info, warn or error")
	choiceFlag(flags, &o.logFormat, "log-format", "`FORMAT` of the log", "text", "json")
	return cmd
}

func (p Process) runNode(process context.Context, o nodeOptions) (err error) {
	ctx, stop := interruptible(process)
	defer stop()
	if o.engine.dataDir == "" {
		return misused("--data-dir cannot be empty")
	}
	if o.limits.Running < 0 || o.limits.Queued < 1 || o.ClientTimeout < 0 || o.drainTimeout < 0 {
		return misused("--max-queued must be 1 or more, and no other limit or timeout may be negative")
	}
	var handler slog.Handler = slog.NewTextHandler(p.Log, &slog.HandlerOptions{Level: o.logLevel})
	if o.logFormat == "json" {
		handler = slog.NewJSONHandler(p.Log, &slog.HandlerOptions{Level: o.logLevel})
	}
	if o.Base, err = p.base(o.engine, slog.New(handler)); err != nil {
		return err
	}
	o.Limits = o.limits
	if o.Secret, err = p.clusterSecret(o.engine, len(o.Join) > 0); err != nil {
		return err
	}
	o.AdminPassword = func() (string, error) {
		return p.keptSecret("admin-password", o.adminPasswordFile, o.DataDir, newPassword)
	}
	if o.Name == "" {
		host, err := os.Hostname()
		if err != nil {
			return err
		}
		o.Name = fmt.Sprint(host, "-", o.Port)
	}

	peer, err := node.Start(ctx, o.Config)
	if err != nil && ctx.Err() != nil {
		return nil // stopped while it waited for its mesh
	} else if err != nil {
		return err
	}
	if err := peer.Wait(ctx); err != nil {
		return errors.Join(err, peer.Close())
	}
	// A second signal ends the process, except for a SIGTERM after Ctrl-C: that ends its context, and so the drain.
	if process.Err() != nil || ctx.Err() == nil {
		process = context.WithoutCancel(process)
	}
	return errors.Join(peer.Drain(process, o.drainTimeout), peer.Close())
}
