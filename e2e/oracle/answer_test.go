package oracle_test

import (
	"testing"

	"shoal/e2e/oracle"
)

// Each case offers the result of a second query as an answer to the first.
func TestExpect(t *testing.T) {
	db, err := oracle.Open(oracle.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE t AS SELECT i, i / 500 AS g FROM range(2000) r(i)"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		query, answer string
		right         bool
	}{
		{"SELECT 7 / 2", "SELECT 3", true},
		{"SELECT i FROM t", "SELECT i FROM t ORDER BY i DESC", true},
		{"SELECT i FROM t WHERE false ORDER BY g LIMIT 5", "SELECT 1 WHERE false", true},
		{"SELECT i FROM t LIMIT 1", "SELECT 1999", true},
		{"SELECT i FROM t LIMIT 0", "SELECT 0", false},
		{"SELECT i FROM t ORDER BY 1", "SELECT i FROM t ORDER BY i DESC", false},
		{"SELECT i FROM t ORDER BY g", "SELECT i FROM t ORDER BY g, i DESC", true},
		{"SELECT i FROM t ORDER BY g", "SELECT i FROM t ORDER BY g DESC", false},
		{"SELECT i FROM t ORDER BY g LIMIT 2", "VALUES (499), (3)", true},
		{"SELECT i FROM t ORDER BY g LIMIT 2", "VALUES (499), (500)", false},
		{"SELECT * FROM t ORDER BY t.g, i % 2 LIMIT 1", "SELECT 498, 0", true},
		{"SELECT * FROM t ORDER BY t.g, i % 2 LIMIT 1", "SELECT 499, 0", false},
		{"SELECT -i AS g FROM t ORDER BY G LIMIT 2", "VALUES (-1999), (-1998)", true},
		{"SELECT -i AS g FROM t ORDER BY G LIMIT 2", "VALUES (-1998), (-1999)", false},
		{"SELECT i FROM t ORDER BY g OFFSET 499 LIMIT 2", "VALUES (0), (999)", true},
		{"SELECT i FROM t ORDER BY g OFFSET 499 LIMIT 2", "VALUES (0), (1)", false},
		{"SELECT i FROM t ORDER BY i OFFSET 1999", "SELECT 1999", true},
		{"SELECT i, g FROM t UNION ALL SELECT -1, 0 ORDER BY g LIMIT 1", "SELECT -1, 0", true},
		{"SELECT round(23.00 / 40, 2)", "SELECT 0.580000", true},
		{"SELECT round(23.00 / 40, 2)", "SELECT 0.600000", false},
		{"SELECT 23.00 / 40", "SELECT 0.580000", false},
		{"SELECT DATE '2000-01-01'", "SELECT TIMESTAMP '2000-01-01'", false},
	} {
		want, err := db.Expect(t.Context(), c.query)
		if err != nil {
			t.Fatalf("%s: %v", c.query, err)
		}
		got, err := db.Answer(t.Context(), c.answer)
		if err != nil {
			t.Fatalf("%s: %v", c.answer, err)
		}
		if err := want.Check(got); (err == nil) != c.right {
			t.Errorf("%s answered by %s: right = %t, but Check returned %v", c.query, c.answer, c.right, err)
		}
	}
}
