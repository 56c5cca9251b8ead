package engines

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/compare"
	"shoal/e2e/servers"
)

//go:embed rival.py
var rivalProgram string

// Python prepares a run of the program with the given text.
func Python(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := servers.Binary(os.Getenv("SHOAL_PYTHON")).Command(ctx, append([]string{"-c", program}, args...)...)
	cmd.Stderr = os.Stderr
	return cmd
}

// A pythonEngine is a run of rival.py. One that dies, or is killed for overrunning
// its context, is started anew by the next statement.
type pythonEngine struct {
	dir  string // to work and spill in
	args []string

	cmd      *exec.Cmd
	requests *json.Encoder
	replies  *json.Decoder
}

func (s Setup) python(ctx context.Context, name string) (Rival, error) {
	dir, err := os.MkdirTemp("", "shoal-rival-")
	if err != nil {
		return Rival{}, err
	}
	p := &pythonEngine{dir: dir, args: []string{strings.ToLower(name), s.Dir, fmt.Sprint(s.Threads), fmt.Sprint(s.Memory)}}
	if _, err := p.Answer(ctx, "SELECT 1"); err != nil {
		return Rival{}, errors.Join(fmt.Errorf("starting %s: %w", name, err), p.close())
	}
	return Rival{stopwatch.Runner{Name: name, Engine: p}, p.close}, nil
}

func (p *pythonEngine) start() error {
	cmd := Python(context.Background(), rivalProgram, p.args...)
	cmd.Dir = p.dir
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.requests, p.replies = cmd, json.NewEncoder(in), json.NewDecoder(out)
	return nil
}

func (p *pythonEngine) Answer(ctx context.Context, statement string) (compare.Result, error) {
	if p.cmd == nil {
		if err := p.start(); err != nil {
			return compare.Result{}, err
		}
	}
	process := p.cmd.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })()
	var reply struct {
		Arrow []byte
		Error string
	}
	if err := errors.Join(p.requests.Encode(statement), p.replies.Decode(&reply)); err != nil {
		p.stop()
		return compare.Result{}, fmt.Errorf("its process ended: %w", errors.Join(ctx.Err(), err))
	}
	if reply.Error != "" {
		return compare.Result{}, errors.New(reply.Error)
	}
	return servers.ReadArrow(reply.Arrow)
}

func (p *pythonEngine) stop() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill() // fails only if it has ended
		_ = p.cmd.Wait()
		p.cmd = nil
	}
}

func (p *pythonEngine) close() error {
	p.stop()
	return os.RemoveAll(p.dir)
}
