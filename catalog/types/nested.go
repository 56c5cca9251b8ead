package types

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"shoal/catalog/sqlerr"
)

// MaxDepth is the most levels of arrays, maps and rows in a type.
const MaxDepth = 100

// ErrTooDeep returns the error for a type that passes [MaxDepth].
func ErrTooDeep() error {
	return sqlerr.New(sqlerr.LimitExceeded, "a type cannot nest more than %d levels deep", MaxDepth)
}

// children describe a nested type. There is one for each spelling, so that == compares types.
type children struct {
	fields   []Field
	spelling string
	depth    int
	kinds    uint64 // a bit for each kind within, at any depth
}

// interned finds the children that are in use, by their spelling.
var interned = struct {
	sync.Mutex
	bySpelling map[string]weak.Pointer[children]
}{bySpelling: map[string]weak.Pointer[children]{}}

// Array returns array(element).
func Array(element Type) Type { return Nested(KindArray, Field{Type: element}) }

// Map returns map(key, value).
func Map(key, value Type) Type { return Nested(KindMap, Field{Type: key}, Field{Type: value}) }

// Row returns a row of at least one field. A field's name may be empty.
func Row(fields ...Field) Type { return Nested(KindRow, fields...) }

// Nested is the inverse of [Type.Fields]. Whoever builds a type from users' input checks its [Type.Depth].
func Nested(kind Kind, fields ...Field) Type {
	c := &children{fields: slices.Clip(slices.Clone(fields))}
	spelled := make([]string, len(fields))
	for i, f := range fields {
		spelled[i], c.depth, c.kinds = f.spelling(), max(c.depth, f.Type.Depth()+1), c.kinds|f.Type.kinds()
	}
	c.spelling = kind.String() + "(" + strings.Join(spelled, ", ") + ")"
	return Type{Kind: kind, children: intern(c)}
}

func intern(c *children) *children {
	interned.Lock()
	defer interned.Unlock()
	if known := interned.bySpelling[c.spelling].Value(); known != nil {
		return known
	}
	interned.bySpelling[c.spelling] = weak.Make(c)
	runtime.AddCleanup(c, forget, c.spelling)
	return c
}

func forget(spelling string) {
	interned.Lock()
	defer interned.Unlock()
	if interned.bySpelling[spelling].Value() == nil {
		delete(interned.bySpelling, spelling)
	}
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (f Field) spelling() string {
	switch {
	case f.Name == "":
		return f.Type.String()
	case plainName.MatchString(f.Name):
		return f.Name + " " + f.Type.String()
	}
	return `"` + strings.ReplaceAll(f.Name, `"`, `""`) + `" ` + f.Type.String()
}

// IsNested reports whether t is an array, a map or a row.
func (t Type) IsNested() bool { return t.children != nil }

// Fields returns what t holds, if anything: an array's item, a map's key and
// value, or a row's fields. The caller must not change it.
func (t Type) Fields() []Field {
	if !t.IsNested() {
		return nil
	}
	return t.children.fields
}

// Child returns the type of element i of a nested value, which goes round [Type.Fields].
func (t Type) Child(i int) Type { return t.children.fields[i%len(t.children.fields)].Type }

// MapChildren returns t with f's result in place of the type of each of its [Type.Fields]. A scalar has none, and stays as it is.
func (t Type) MapChildren(f func(i int, child Type) Type) Type {
	if !t.IsNested() {
		return t
	}
	fields := slices.Clone(t.Fields())
	for i := range fields {
		fields[i].Type = f(i, fields[i].Type)
	}
	return Nested(t.Kind, fields...)
}

// Depth returns how many levels of arrays, maps and rows t has.
func (t Type) Depth() int {
	if !t.IsNested() {
		return 0
	}
	return t.children.depth
}

// Holds reports whether t, or a type within it, is of one of the kinds.
func (t Type) Holds(kinds ...Kind) bool {
	return slices.ContainsFunc(kinds, func(kind Kind) bool { return t.kinds()&(1<<kind) != 0 })
}

func (t Type) kinds() uint64 {
	if !t.IsNested() {
		return 1 << t.Kind
	}
	return 1<<t.Kind | t.children.kinds
}

// Pack returns the value of a nested type that has the given elements.
func (t Type) Pack(elements ...Value) Value {
	var packed []byte
	for i, element := range elements {
		packed = t.Child(i).AppendElement(packed, element)
	}
	return StringValue(string(packed))
}

// Unpack is the inverse of [Type.Pack].
func (t Type) Unpack(v Value) (elements []Value) {
	for element := range Elements(v.Bytes) {
		elements = append(elements, element.Value())
	}
	return elements
}

// formatNested writes [1, 2] for an array, and {a=1, b=2} for a map or a row.
func (t Type) formatNested(v Value) string {
	var text strings.Builder
	for i, element := range t.Unpack(v) {
		switch {
		case t.Kind == KindMap && i%2 == 1:
			text.WriteString("=")
		case i > 0:
			text.WriteString(", ")
		}
		if t.Kind == KindRow && t.Fields()[i].Name != "" {
			text.WriteString(t.Fields()[i].Name + "=")
		}
		text.WriteString(t.Child(i).Format(element))
	}
	if t.Kind == KindArray {
		return "[" + text.String() + "]"
	}
	return "{" + text.String() + "}"
}
