package memory

import (
	"context"
	"slices"

	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

type reader struct {
	lent *loans
	scan *connector.Scan
}

func (c *catalog) NewReader(scan *connector.Scan) (connector.Reader, error) {
	return &reader{c.lent, scan}, nil
}

func (r *reader) Read(ctx context.Context, split connector.Split, out pipeline.Sink) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s, err := r.lent.find(split)
	if err != nil {
		return err
	}
	columns := make([]*vector.Vector, len(r.scan.Columns))
	for i, column := range r.scan.Columns {
		columns[i] = s.columns[slices.IndexFunc(s.schema, func(f types.Field) bool { return f.Name == column.Name })]
	}
	return pipeline.PushRows(columns, 0, s.rows, out)
}
