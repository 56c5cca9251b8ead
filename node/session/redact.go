package session

import (
	"strings"

	"shoal/planner/syntax"
)

// MayHoldSecret reports whether a statement should be kept out of files and logs.
func MayHoldSecret(sql string) bool {
	tree, _, _ := parse(sql)
	_, secretive := redact(sql, tree)
	return secretive
}

// redact returns sql as others may see it: without the values of properties.
// If it did not parse there is no telling which text is a value, so it is cut at the first that might be.
func redact(sql string, tree syntax.Statement) (shown string, secretive bool) {
	var properties []syntax.Property
	switch s := tree.(type) {
	case nil:
		if cut := strings.IndexAny(sql, `'"=`); cut >= 0 {
			return sql[:cut] + "…", true
		}
	case *syntax.Explain:
		return redact(sql, s.Statement)
	case *syntax.CreateCatalog:
		properties = s.Properties
	case *syntax.AlterCatalog:
		properties = s.Properties
	case *syntax.CreateSchema:
		properties = s.Properties
	case *syntax.CreateTable:
		properties = s.Properties
	}
	var text strings.Builder
	done := 0
	for _, p := range properties {
		if p.Value != nil {
			text.WriteString(sql[done:p.Value.Span().Start] + "'***'")
			done = p.Value.Span().End
		}
	}
	return text.String() + sql[done:], done > 0
}
