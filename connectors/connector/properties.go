package connector

import (
	"maps"
	"slices"

	"shoal/catalog/sqlerr"
)

// CheckProperties refuses the properties that a [Factory] of the given kind does not know.
func CheckProperties(kind string, properties map[string]string, known ...string) error {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !slices.Contains(known, name) {
			return sqlerr.New(sqlerr.InvalidDefinition, "the %s connector has no property %q", kind, name).Suggest(name, known)
		}
	}
	return nil
}
