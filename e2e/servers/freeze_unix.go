//go:build unix

package servers

import "syscall"

// Freeze stops the process, whose connections stay open and silent.
func (p *Peer) Freeze() error { return p.cmd.Process.Signal(syscall.SIGSTOP) }

// Thaw lets a frozen process go on.
func (p *Peer) Thaw() error { return p.cmd.Process.Signal(syscall.SIGCONT) }

// Dump ends the process, which first writes its goroutines' stacks to its log.
func (p *Peer) Dump() {
	if p.Thaw() == nil && p.cmd.Process.Signal(syscall.SIGQUIT) == nil {
		<-p.exited
	}
}
