package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"shoal/catalog/store"
	shoal "shoal/clients/go"
)

func (p Process) catalogCommand() *cobra.Command {
	var remote remoteFlags
	cmd := &cobra.Command{
		Use: "catalog", Short: "Back up and restore the catalog", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return misused("export or import must follow") },
	}
	remote.declare(cmd.PersistentFlags())
	cmd.AddCommand(p.exportCommand(&remote), p.importCommand(&remote))
	return cmd
}

func (p Process) exportCommand(remote *remoteFlags) *cobra.Command {
	return &cobra.Command{
		Use: "export", Short: "Print a backup of the catalog", Args: cobra.NoArgs,
		Long: "Print a backup of the catalogs, views and users. It is sealed with the cluster secret, and cannot be restored without it.",
		RunE: p.connected(remote, func(ctx context.Context, client *shoal.Client, _ []string) error {
			backup, err := client.ExportCatalog(ctx)
			if err == nil {
				_, err = p.Out.Write(backup)
			}
			return err
		}),
	}
}

func (p Process) importCommand(remote *remoteFlags) *cobra.Command {
	var (
		options    shoal.ImportOptions
		secretFile string
	)
	cmd := &cobra.Command{
		Use: "import [FILE]", Short: "Restore a backup, from FILE or standard input", Args: cobra.MaximumNArgs(1),
		Long: "Create the objects in a backup, all or none. Nothing is dropped.\n\n" +
			"If the backup is from a mesh with another cluster secret, give that secret in SHOAL_BACKUP_SECRET.",
		RunE: p.connected(remote, func(ctx context.Context, client *shoal.Client, args []string) error {
			secret, err := p.secret("backup-secret", secretFile)
			if err != nil {
				return err
			} else if secret != "" {
				options.Keys = append(options.Keys, store.NewBackupKey(secret))
			}
			backup := p.In
			if len(args) > 0 {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				backup = file
			}
			imported, err := client.ImportCatalog(ctx, backup, options)
			if err == nil {
				p.reportImport(imported)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "overwrite objects that exist, users' passwords included")
	cmd.Flags().StringVar(&secretFile, "backup-secret-file", "", "`FILE` with the cluster secret of the mesh that made the backup, in place of SHOAL_BACKUP_SECRET")
	return cmd
}

func (p Process) reportImport(imported shoal.Imported) {
	fmt.Fprintf(p.Log, "objects imported: %d\n", imported.Written)
	if imported.Kept > 0 {
		fmt.Fprintf(p.Log, "objects that exist and were left alone: %d (--replace overwrites them)\n", imported.Kept)
	}
	if imported.Warning != "" {
		fmt.Fprintln(p.Log, "warning:", imported.Warning)
	}
}
