//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"shoal/e2e/servers"
)

// A journal has what happened when, and ends the run once enough has gone wrong. It is safe for concurrent use.
type journal struct {
	start time.Time
	limit int
	abort func()

	mu       sync.Mutex
	lines    strings.Builder
	failures int
	closed   bool
}

func newJournal(limit int, abort func()) *journal {
	return &journal{start: time.Now(), limit: limit, abort: abort}
}

func (j *journal) elapsed() time.Duration { return time.Since(j.start).Round(time.Second) }

// note writes a line, with the time as the peers' logs have it.
func (j *journal) note(format string, args ...any) string {
	line := time.Now().Format("time=2006-01-02T15:04:05.000Z07:00 ") + fmt.Sprintf(format, args...) + "\n"
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines.WriteString(line)
	return line
}

// check records how something went.
func (j *journal) check(what string, err error) {
	if err == nil {
		j.note("%s: right", what)
		return
	}
	line := j.note("FAILED: %s: %v", what, err)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return
	}
	fmt.Print(line)
	if j.failures++; j.failures >= j.limit {
		j.abort()
	}
}

// fatal records a failure after which the run cannot go on.
func (j *journal) fatal(what string, err error) {
	j.check(what, err)
	j.abort()
}

var crash = regexp.MustCompile(`(?m)^.*(panic|fatal error:).*$`)

// close checks the peers' logs. If anything has failed, it ends the peers and keeps the journal and their logs, with their stacks.
func (j *journal) close(peers []*servers.Peer) error {
	for _, p := range peers {
		if line := crash.FindString(p.Log()); line != "" {
			j.check("the log of "+p.Name, errors.New(line))
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed = true; j.failures == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "shoal-chaos-")
	if err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(dir, "journal.log"), []byte(j.lines.String()), 0o600)
	for _, p := range peers {
		p.Dump()
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, p.Name+".log"), []byte(p.Log()), 0o600))
	}
	return errors.Join(fmt.Errorf("%d failed; the logs are in %s", j.failures, dir), err)
}
