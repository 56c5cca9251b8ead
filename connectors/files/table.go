package files

import (
	"context"
	"crypto/sha256"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/connectors/sieve"
	"shoal/operators/expr"
)

// A table is the files that were at a path when it was looked up.
type table struct {
	*store
	files      []*file
	root       *union
	schema     types.Schema
	lookalikes []cbor.ByteString
}

func (s *store) table(ctx context.Context, path string) (connector.Table, error) {
	paths, err := expand(ctx, path)
	if err != nil {
		return nil, err
	}
	t := &table{store: s}
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		h, f, err := s.footers.open(path)
		if err != nil {
			return nil, err
		}
		h.file.Close()
		t.files = append(t.files, f)
	}
	if t.root, err = unite(t.files); err != nil {
		return nil, err
	}
	t.schema, t.lookalikes = t.root.fields(), t.root.lookalikes()
	return t, nil
}

func (t *table) Schema() types.Schema { return t.schema }

// Pinned holds because a split names the version of each file.
func (t *table) Pinned() {}

// Version implements [connector.Versioned]. It identifies the files anew, since
// one can be rewritten after the table was looked up and keep its size and footer.
func (t *table) Version(ctx context.Context) ([]byte, bool) {
	hash := sha256.New()
	for _, listed := range t.files {
		h, f, err := t.footers.open(listed.path)
		if err != nil {
			return nil, false
		}
		h.file.Close()
		if h.key == "" || f.version != listed.version || ctx.Err() != nil {
			return nil, false
		}
		hash.Write(append([]byte(h.key), 0))
	}
	return hash.Sum(nil), true
}

// Accepts implements [connector.Filterer].
func (t *table) Accepts(filter *expr.Expr) bool { return sieve.Accepts(filter) }
