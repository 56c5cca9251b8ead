package servers

import (
	"fmt"
	"os"
	"strings"
)

// PeakResident returns the most bytes that p has had in memory since the last call. It works on Linux.
func (p *Peer) PeakResident() (int64, error) {
	process := fmt.Sprint("/proc/", p.cmd.Process.Pid)
	status, err := os.ReadFile(process + "/status")
	if err != nil {
		return 0, err
	}
	var kibibytes int64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &kibibytes); err != nil {
		return 0, err
	}
	const resetPeak = "5"
	return kibibytes << 10, os.WriteFile(process+"/clear_refs", []byte(resetPeak), 0)
}
