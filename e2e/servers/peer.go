package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// The credentials that peers start with.
const (
	Secret   = "a-cluster-secret-for-tests-only-0123456789"
	Password = "an-admin-password-for-tests"
)

// A peer's ports, counted from the one users name.
const (
	httpPort     = 1
	gossipPort   = 3
	portsPerPeer = 5
)

// patience bounds every wait. It is generous because it measures nothing.
const patience = time.Minute

// A Peer is a `shoal node` process, with ports and a folder that outlast restarts.
type Peer struct {
	Name string

	// These may be changed before Start.
	Secret   string
	Host     string   // the address to bind
	Launcher []string // a command that sets the process up, and then becomes its arguments

	binary Binary
	dir    string
	port   int
	flags  []string
	cmd    *exec.Cmd
	exited chan struct{}
}

// Address returns the HOST:PORT by which users name p.
func (p *Peer) Address() string { return p.at(0) }

func (p *Peer) at(offset int) string { return net.JoinHostPort(p.Host, strconv.Itoa(p.port+offset)) }

// Start launches the process without waiting for it to be ready.
func (p *Peer) Start() error {
	log, err := os.OpenFile(p.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	args := []string{string(p.binary), "node", "--name", p.Name, "--data-dir", filepath.Join(p.dir, p.Name), "--bind", p.Host, "--port", strconv.Itoa(p.port)}
	args = slices.Concat(p.Launcher, args, p.flags)
	cmd := Binary(args[0]).Command(context.Background(), args[1:]...)
	cmd.Env = append(cmd.Env, "SHOAL_SECRET="+p.Secret, "SHOAL_ADMIN_PASSWORD="+Password)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(exited)
	}()
	return nil
}

// Running reports whether the process is alive.
func (p *Peer) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Terminate sends SIGTERM, and does not wait.
func (p *Peer) Terminate() error { return p.cmd.Process.Signal(syscall.SIGTERM) }

// Stop asks the process to end, as a service manager would, and fails unless it
// ends cleanly.
func (p *Peer) Stop() error {
	if err := p.Terminate(); err != nil {
		return fmt.Errorf("stopping %s: %w", p.Name, err)
	}
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.Kill()
	}
	if !p.cmd.ProcessState.Success() {
		return fmt.Errorf("%s did not stop cleanly: %v", p.Name, p.cmd.ProcessState)
	}
	return nil
}

// Kill ends the process with no warning, if it is running.
func (p *Peer) Kill() {
	if p.Running() {
		_ = p.cmd.Process.Kill() // fails only if it has just ended
		<-p.exited
	}
}

// Probe returns nil if a GET of path on p's HTTP port answers 200.
func (p *Peer) Probe(ctx context.Context, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.at(httpPort)+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body) // the status will do without it
		return fmt.Errorf("%s answers %s with %s: %s", p.Name, path, response.Status, reason)
	}
	return nil
}

// Log returns all that p has written, over all its starts.
func (p *Peer) Log() string {
	text, err := os.ReadFile(p.logPath())
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (p *Peer) logPath() string { return filepath.Join(p.dir, p.Name+".log") }

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// freePorts returns the first of a block of ports that nothing has bound. It
// stays below the range that systems hand to outgoing connections.
func freePorts(reserved func(port int) bool) (int, error) {
	for range 100 {
		port := 20000 + portsPerPeer*rand.IntN(2400)
		if !reserved(port) && canBind(port) {
			return port, nil
		}
	}
	return 0, errors.New("found no free block of ports")
}

func canBind(first int) bool {
	for i := range portsPerPeer {
		listener, err := net.Listen("tcp", loopback(first+i))
		if err != nil || listener.Close() != nil {
			return false
		}
	}
	socket, err := net.ListenPacket("udp", loopback(first+gossipPort))
	return err == nil && socket.Close() == nil
}
