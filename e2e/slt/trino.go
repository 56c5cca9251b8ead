package slt

import (
	"context"

	"shoal/e2e/trino"
)

// Trino is a session of Trino as an [Engine].
type Trino struct{ session *trino.Session }

// NewTrino returns a session with the server in this network namespace.
func NewTrino() Trino { return Trino{trino.NewSession()} }

// Rows implements [Engine].
func (t Trino) Rows(ctx context.Context, statement string) (rows [][]string, err error) {
	result, err := t.session.Run(ctx, statement)
	for _, values := range result.Data {
		row := make([]string, len(values))
		for c, value := range values {
			row[c] = spellJSON(sqlType(result.Columns[c].Type), value)
		}
		rows = append(rows, row)
	}
	return rows, err
}
