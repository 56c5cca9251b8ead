package servers

import "syscall"

// dieWithParent keeps a test that times out from leaving its peers behind.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
