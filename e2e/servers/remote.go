package servers

import (
	"context"
	"os/exec"
	"path/filepath"

	"shoal/e2e/compare"
)

// Remote is `shoal sql --server`, logged in as the administrator.
type Remote struct {
	Binary  Binary
	Servers string
	Flags   []string
}

// Command prepares a call that reads statements from its standard input and writes an Arrow stream.
func (r Remote) Command(ctx context.Context) *exec.Cmd {
	cmd := r.Binary.Command(ctx, append([]string{"sql", "--server", r.Servers, "--format", "arrow"}, r.Flags...)...)
	cmd.Env = append(cmd.Env, "SHOAL_PASSWORD="+Password)
	return cmd
}

// Answer runs a query in a process of its own.
func (r Remote) Answer(ctx context.Context, query string) (compare.Result, error) {
	return answer(r.Command(ctx), query)
}

// Authority returns the file with the certificate that p's clients must trust. It is there once p is ready.
func (p *Peer) Authority() string { return filepath.Join(p.dir, p.Name, "ca.pem") }
