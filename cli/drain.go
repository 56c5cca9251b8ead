package cli

import (
	"context"

	"github.com/spf13/cobra"

	shoal "shoal/clients/go"
)

func (p Process) drainCommand() *cobra.Command {
	var remote remoteFlags
	cmd := &cobra.Command{
		Use: "drain NAME", Short: "Hand a peer's work over and stop it", Args: cobra.ExactArgs(1),
		Long: "Hand a peer's work over and stop it, as SIGTERM does, and wait for that.\n\nThe peer goes on draining if this command is interrupted.",
		RunE: p.connected(&remote, func(ctx context.Context, client *shoal.Client, args []string) error {
			return client.Drain(ctx, args[0])
		}),
	}
	remote.declare(cmd.Flags())
	return cmd
}
