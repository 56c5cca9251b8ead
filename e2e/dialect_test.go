package e2e

import (
	"strings"
	"testing"

	"shoal/e2e/servers"
)

func TestDialect(t *testing.T) {
	_, dir := differentialTables(t)
	forEachLine(t, "testdata/dialect.sql", func(t *testing.T, line string) {
		query, rows, _ := strings.Cut(line, " -- ")
		wantRows(t, servers.Embedded{Binary: shoal(t), Files: dir}, query, rows)
	})
}
