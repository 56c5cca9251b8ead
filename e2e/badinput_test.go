package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/servers"
)

const sumNumbers, numbersSum = "SELECT sum(n) FROM numbers", "[[4999950000]]"

func TestSQLErrorsPointAtTheMistake(t *testing.T) {
	inEveryMode(t, shop(t), func(t *testing.T, e compare.Engine) {
		for _, c := range []struct {
			sql          string
			line, column int
			meant        string
		}{
			{"SELECT id,\n  custmer\nFROM orders", 2, 3, "customer"},
			{"SELECT 'é', totl FROM orders", 1, 13, "total"},
			{"SELECT * FROM ordres", 1, 15, "orders"},
			{"SELECT uper(customer) FROM orders", 1, 8, "upper"},
			{"SELECT id\nFROM orders\nWHERE id = = 1", 3, 12, ""},
			{"SELECT 'unfinished FROM orders", 1, 8, ""},
		} {
			patterns := []string{
				fmt.Sprintf(`line %d, column %d\b`, c.line, c.column),
				fmt.Sprintf(`\n  %s\n  %s\^`, regexp.QuoteMeta(strings.Split(c.sql, "\n")[c.line-1]), strings.Repeat(" ", c.column-1)),
			}
			if c.meant != "" {
				patterns = append(patterns, `did you mean "`+c.meant)
			}
			wantText(t, refusal(t, e, c.sql), patterns...)
		}
		wantError(t, e, "SET SESSION colum_cache = false", `did you mean "column_cache`)
		wantError(t, e, "SELECT "+strings.Repeat("(", 200_000)+"1"+strings.Repeat(")", 200_000), "nest|deep")
		wantRows(t, e, sumNumbers, numbersSum)
	})
}

func TestBadFilesAreNamed(t *testing.T) {
	dir, duckdb := shop(t), openDuckDB(t, "SELECT 1")
	good, err := os.ReadFile(filepath.Join(dir, "numbers.parquet"))
	must(t, err)
	overwritten := func(at, n int) []byte {
		return slices.Concat(good[:at], bytes.Repeat([]byte{0xff}, n), good[at+n:])
	}
	bad := map[string][]byte{
		"zero_bytes":    nil,
		"plain_text":    []byte("id,name\n1,ann\n2,bo\n"),
		"cut_short":     good[:len(good)/2],
		"middle_gone":   slices.Concat(good[:len(good)/4], good[len(good)/2:]),
		"page_header":   overwritten(4, 16),
		"page_body":     overwritten(64, len(good)/2),
		"footer":        overwritten(len(good)-8-150, 150),
		"footer_length": overwritten(len(good)-8, 4),
	}
	for name, content := range bad {
		path := filepath.Join(dir, name+".parquet")
		must(t, os.WriteFile(path, content, 0o644))
		refusal(t, duckdb, "SELECT sum(n) FROM "+oracle.Quote(path)) // the damage is real
	}
	must(t, os.Mkdir(filepath.Join(dir, "folder"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "folder", "first.parquet"), good, 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "folder", "second.parquet"), bad["cut_short"], 0o644))

	inEveryMode(t, dir, func(t *testing.T, e compare.Engine) {
		for name := range bad {
			t.Run(name, func(t *testing.T) { wantError(t, e, "SELECT sum(n) FROM "+name, name+`\.parquet`) })
		}
		wantError(t, e, "SELECT sum(n) FROM folder", `second\.parquet`)
		wantError(t, e, "SELECT * FROM "+oracle.Quote(filepath.Join(dir, "absent.parquet")), `absent\.parquet`)
		wantRows(t, e, sumNumbers, numbersSum)
	})
}

// The versions of the file have the same size, statistics and modification time.
func TestReplacedFileIsNeverAnsweredFromTheCache(t *testing.T) {
	const (
		query     = "SELECT sum(id * v) FROM readings"
		cacheable = 2500 * time.Millisecond // younger files are not cached
	)
	dir := t.TempDir()
	path, spare, modified := filepath.Join(dir, "readings.parquet"), filepath.Join(t.TempDir(), "next"), time.Now().Add(-time.Hour)
	db := openDuckDB(t, "CREATE TABLE readings (id bigint, v bigint)")
	// version fills the table anew and returns its file and the answer to query.
	version := func(shift int) ([]byte, string) {
		_, err := db.ExecContext(t.Context(), fmt.Sprintf(`TRUNCATE readings;
			INSERT INTO readings SELECT i, (i + %d) %% 100 FROM range(400000) t(i);
			COPY readings TO %s (FORMAT parquet, COMPRESSION uncompressed)`, shift, oracle.Quote(spare)))
		must(t, err)
		content, err := os.ReadFile(spare)
		must(t, err)
		return content, fmt.Sprint(answer(t, db, query).Rows)
	}
	first, want := version(0)
	must(t, errors.Join(os.WriteFile(path, first, 0o644), os.Chtimes(path, modified, modified)))

	var clients []*servers.Client
	for _, p := range startLake(t, dir).Peers {
		clients = append(clients, connect(t, p, servers.UseLake), connect(t, p, servers.UseLake, "SET SESSION distribute = 'always'"))
	}
	askNowAndOnceCached := func() {
		for _, wait := range []time.Duration{0, cacheable, 0} {
			time.Sleep(wait)
			for _, client := range clients {
				wantRows(t, client, query, want)
			}
		}
	}
	askNowAndOnceCached()
	for i, replace := range []func([]byte) error{
		func(content []byte) error { return os.WriteFile(path, content, 0o644) },
		func([]byte) error { return os.Rename(spare, path) },
	} {
		content, next := version(i + 1)
		if len(content) != len(first) || next == want {
			t.Fatalf("version %d has %d bytes and gives %s; want %d bytes and a new answer", i+1, len(content), next, len(first))
		}
		must(t, errors.Join(replace(content), os.Chtimes(path, modified, modified)))
		want = next
		askNowAndOnceCached()
	}
	must(t, os.Remove(path))
	wantError(t, clients[0], query, "readings")
}

func TestWrongCredentialsAreRefused(t *testing.T) {
	mesh := startMesh(t, 1)
	member := mesh.Peers[0]

	t.Run("client", func(t *testing.T) {
		client, err := servers.Dial(member.Address())
		must(t, err)
		defer client.Close()
		_, query := client.Answer(bounded(t), "SELECT 1")
		_, metadata := client.GetCatalogs(bounded(t))
		password := client.Login(bounded(t), "admin", "not-"+servers.Password)
		user := client.Login(bounded(t), "nobody", servers.Password)
		for what, err := range map[string]error{"query": query, "metadata": metadata, "password": password, "user": user} {
			if status.Code(err) != codes.Unauthenticated {
				t.Fatalf("%s: got %v, want Unauthenticated", what, err)
			}
		}
		wantText(t, password.Error(), "password")
	})

	t.Run("peer", func(t *testing.T) {
		stranger, err := mesh.NewPeer()
		must(t, err)
		stranger.Secret = strings.ToUpper(servers.Secret)
		must(t, stranger.Start())
		must(t, servers.Eventually(t.Context(), func(context.Context) error {
			if !strings.Contains(stranger.Log(), "secret") {
				return errors.New("the refused peer does not blame the secret")
			}
			return nil
		}))
		if stranger.Probe(bounded(t), "/readyz") == nil {
			t.Error("the refused peer says that it is ready")
		}
	})

	wantRows(t, connect(t, member), "SELECT count(*) FROM system.runtime.nodes", "[[1]]")
	for _, p := range mesh.Peers {
		if log := p.Log(); strings.Contains(log, p.Secret) || strings.Contains(log, servers.Password) {
			t.Errorf("%s logged a credential", p.Name)
		}
	}
}
