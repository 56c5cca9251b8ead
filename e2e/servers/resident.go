package servers

import (
	"fmt"
	"os"
	"strings"
)

// Resident returns the bytes that a process has in memory. It works on Linux.
func Resident(process *os.Process) (int64, error) { return statusBytes(process, "VmRSS:") }

// Resident returns the bytes that p has in memory. It works on Linux.
func (p *Peer) Resident() (int64, error) { return Resident(p.cmd.Process) }

// PeakResident returns the most bytes that p has had in memory since the last call. It works on Linux.
func (p *Peer) PeakResident() (int64, error) {
	peak, err := statusBytes(p.cmd.Process, "VmHWM:")
	if err != nil {
		return 0, err
	}
	const resetPeak = "5"
	return peak, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", p.cmd.Process.Pid), []byte(resetPeak), 0)
}

func statusBytes(process *os.Process, field string) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if err != nil {
		return 0, err
	}
	var kibibytes int64
	_, rest, _ := strings.Cut(string(status), field)
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10, err
}
