//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The run is a process of its own, since it moves into namespaces of its own.
func TestChaos(t *testing.T) {
	chaos := filepath.Join(t.TempDir(), "chaos")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", chaos, "./chaos").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	cmd := exec.CommandContext(t.Context(), chaos, "-seed", "1", "-faults", "25", "-scale", "0.01", "-memory", "1GiB")
	cmd.Env = append(os.Environ(), "SHOAL_BINARY="+string(shoal(t)))
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	must(t, err)
}
