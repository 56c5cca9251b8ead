// Package trino runs a real Trino and asks it over HTTP. It has a fixed port and
// no password, so it runs only in a network namespace with nothing but loopback.
//
// Start at [Start] and [NewSession].
package trino

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"shoal/e2e/servers"
)

const address = "127.0.0.1:8080"

const baseProperties = `coordinator=true
node.environment=test
node.internal-address=127.0.0.1
node.bind-ip=127.0.0.1
http-server.http.port=8080
http-server.log.enabled=false
discovery.uri=http://` + address + `
plugin.dir=plugin
catalog.config-dir=catalog
`

const baseJVM = "-Duser.timezone=UTC -Dfile.encoding=UTF-8 -Djdk.attach.allowAttachSelf=true -Dconfig=config.properties "

// Config describes a server that is both coordinator and worker.
type Config struct {
	Prefix     string            // a conda environment that has trino-server, as an absolute path
	Dir        string            // an empty folder to work in
	JVM        string            // options of the JVM
	Properties string            // further lines of config.properties
	Plugins    []string          // the only ones to load
	Catalogs   map[string]string // the properties of each
}

// A Server is a Trino process.
type Server struct{ java *exec.Cmd }

// CheckNetwork fails if another machine could reach a Trino here, which listens on every interface.
func CheckNetwork() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("a Trino with no password would listen on %s: run this through its task, which gives it a network of its own", i.Name)
		}
	}
	return err
}

// Start returns when the server says that it has started. The end of ctx kills it.
func Start(ctx context.Context, c Config) (*Server, error) {
	if err := CheckNetwork(); err != nil {
		return nil, err
	}
	home := filepath.Join(c.Prefix, "opt", "trino-server")
	if err := c.write(home); err != nil {
		return nil, err
	}
	args := append(strings.Fields(baseJVM+c.JVM), "-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	java := servers.Binary(filepath.Join(c.Prefix, "bin", "java")).Command(ctx, args...)
	java.Dir, java.Env = c.Dir, append(java.Env, "AWS_EC2_METADATA_DISABLED=true")
	output, err := java.StdoutPipe()
	if err != nil {
		return nil, err
	}
	java.Stderr = java.Stdout
	if err := java.Start(); err != nil {
		return nil, err
	}
	s := &Server{java}
	var log []string
	for lines := bufio.NewScanner(output); lines.Scan(); log = append(log, lines.Text()) {
		if strings.Contains(lines.Text(), "SERVER STARTED") {
			go func() { _, _ = io.Copy(io.Discard, output) }() // or its log would fill the pipe
			return s, nil
		}
	}
	s.Kill()
	return nil, fmt.Errorf("the Trino server ended:\n%s", strings.Join(log, "\n"))
}

func (c Config) write(home string) error {
	in := func(names ...string) string { return filepath.Join(c.Dir, filepath.Join(names...)) }
	err := errors.Join(os.Mkdir(in("plugin"), 0o700), os.Mkdir(in("catalog"), 0o700),
		os.WriteFile(in("config.properties"), []byte(baseProperties+c.Properties), 0o600))
	for _, plugin := range c.Plugins {
		err = errors.Join(err, os.Symlink(filepath.Join(home, "plugin", plugin), in("plugin", plugin)))
	}
	for name, properties := range c.Catalogs {
		err = errors.Join(err, os.WriteFile(in("catalog", name+".properties"), []byte(properties), 0o600))
	}
	return err
}

// AwaitWorker returns once the server can write and read a table in schema.
// It takes statements before it has a worker for that.
func (s *Server) AwaitWorker(ctx context.Context, schema string) error {
	return servers.Eventually(ctx, func(ctx context.Context) error {
		session := NewSession()
		_, creating := session.Run(ctx, "CREATE TABLE IF NOT EXISTS "+schema+".ready AS SELECT 1 AS n")
		_, reading := session.Run(ctx, "SELECT n FROM "+schema+".ready")
		return errors.Join(creating, reading)
	})
}

// Resident returns the bytes that the server has in memory.
func (s *Server) Resident() (int64, error) { return servers.Resident(s.java.Process) }

// Kill ends the process.
func (s *Server) Kill() {
	_ = s.java.Process.Kill() // fails only if it has ended
	_ = s.java.Wait()
}
