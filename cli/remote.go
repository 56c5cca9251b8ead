package cli

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"shoal/catalog/store"
	"shoal/cli/format"
	"shoal/cli/shell"
	shoal "shoal/clients/go"
)

// remoteFlags are those of every command that talks to a mesh.
type remoteFlags struct {
	shoal.Config
	caFile, passwordFile string
}

func (r *remoteFlags) declare(flags *pflag.FlagSet) {
	flags.StringSliceVar(&r.Servers, "server", nil, "`HOST:PORT,…` of peers; the first that answers is used, and the others if it fails")
	flags.StringVar(&r.User, "user", store.AdminName, "`NAME` to log in as")
	flags.StringVar(&r.passwordFile, "password-file", "", "`FILE` with the password, in place of SHOAL_PASSWORD")
	flags.StringVar(&r.caFile, "ca", "", "PEM `FILE` with the TLS authority to trust, as 'shoal ca' prints it")
	tlsFlag(flags, &r.TLS)
}

func (p Process) connect(ctx context.Context, r remoteFlags) (_ *shoal.Client, err error) {
	if r.caFile != "" {
		certificates, err := os.ReadFile(r.caFile)
		if err != nil {
			return nil, err
		}
		if r.Authorities = x509.NewCertPool(); !r.Authorities.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no certificate", r.caFile)
		}
	}
	if r.Password, err = p.secret("password", r.passwordFile); err == nil && r.Password == "" {
		r.Password, err = p.askPassword(r.User)
	}
	if err != nil {
		return nil, err
	}
	return shoal.Connect(ctx, r.Config)
}

func (p Process) askPassword(user string) (string, error) {
	if !isTerminal(p.In) {
		return "", misused("a password is needed: set SHOAL_PASSWORD or --password-file")
	}
	fmt.Fprintf(p.Log, "Password for %s: ", user)
	defer fmt.Fprintln(p.Log)
	password, err := term.ReadPassword(int(p.In.(*os.File).Fd()))
	return string(password), err
}

func (p Process) console(conn shell.Conn, f format.Format) *shell.Console {
	return &shell.Console{Conn: conn, Format: f, Out: p.Out, Log: p.Log, Terminal: isTerminal(p.Out)}
}

// connected adapts work that needs a client to cobra. The server is this machine unless remote names one.
func (p Process) connected(remote *remoteFlags, work func(ctx context.Context, client *shoal.Client, args []string) error) func(*cobra.Command, []string) error {
	return action(func(cmd *cobra.Command, args []string) error {
		if len(remote.Servers) == 0 {
			remote.Servers = []string{"127.0.0.1"}
		}
		client, err := p.connect(cmd.Context(), *remote)
		if err != nil {
			return err
		}
		return errors.Join(work(cmd.Context(), client, args), client.Close())
	})
}

func (p Process) membersCommand() *cobra.Command {
	var (
		remote remoteFlags
		style  format.Format
	)
	cmd := &cobra.Command{
		Use: "members", Short: "List the peers of a mesh", Args: cobra.NoArgs,
		RunE: p.connected(&remote, func(ctx context.Context, client *shoal.Client, _ []string) error {
			return p.console(client, style).Script(ctx, "SELECT * FROM system.runtime.members ORDER BY name")
		}),
	}
	cmd.AddCommand(&cobra.Command{
		Use: "forget NAME", Short: "Drop a peer that is gone for good", Args: cobra.ExactArgs(1),
		RunE: p.connected(&remote, func(ctx context.Context, client *shoal.Client, args []string) error {
			return client.Forget(ctx, args[0])
		}),
	})
	remote.declare(cmd.PersistentFlags())
	choiceFlag(cmd.Flags(), &style, "format", "`FORMAT` of the list", slices.DeleteFunc(format.All(), format.Format.Binary)...)
	return cmd
}
