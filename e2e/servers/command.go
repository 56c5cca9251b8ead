// Package servers runs the real shoal command and talks to it as users do:
// on the command line, over HTTP, and with Arrow's own Flight SQL client.
//
// Peers bind loopback unless told otherwise. Start at [Build].
package servers

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"shoal/e2e/compare"
)

// A Binary is the path of a shoal executable.
type Binary string

// Build compiles this checkout into its bin folder, unless SHOAL_BINARY names
// an executable to use instead.
func Build(ctx context.Context) (Binary, error) {
	if path := os.Getenv("SHOAL_BINARY"); path != "" {
		path, err := filepath.Abs(path)
		return Binary(path), err
	}
	module, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", "bin/", "./cli/shoal")
	build.Dir = filepath.Dir(filepath.Dir(strings.TrimSpace(string(module))))
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building shoal: %w\n%s", err, output)
	}
	return Binary(filepath.Join(build.Dir, "bin", "shoal")), nil
}

// Command prepares a call. It inherits no SHOAL_ variable, since each is a flag.
func (b Binary) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, string(b), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SHOAL_") })
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

// Embedded is Shoal with no server, over the files in one folder.
type Embedded struct {
	Binary Binary
	Files  string
}

// Answer runs a query in a process of its own.
func (e Embedded) Answer(ctx context.Context, query string) (compare.Result, error) {
	return answer(e.Binary.Command(ctx, "sql", "--files", e.Files, "--format", "arrow"), query)
}

func answer(cmd *exec.Cmd, query string) (compare.Result, error) {
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(query), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return compare.Result{}, fmt.Errorf("%w\n%s", err, &stderr)
	}
	return ReadArrow(stdout)
}
