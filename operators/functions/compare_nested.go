package functions

import (
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/vector"
)

// keyFunctions are what [expr.ByKeys] makes of comparisons.
func keyFunctions() []function {
	return []function{
		{is: expr.Key + "(T) K", run: canonicalKey},
		{is: expr.Match + "(T) varbinary", run: matchKey},
		{is: expr.EqualNested + "(any, any) boolean", run: map2(func(_ *Call, a, b string) (int64, error) {
			equal, known := types.EqualNested(a, b)
			return truth(equal), nullUnless(known)
		})},
		{is: expr.OrderNested + "(any, any) integer", run: map2(func(_ *Call, a, b string) (int64, error) {
			order, known := types.CompareNested(a, b)
			return int64(order), nullUnless(known)
		})},
		{is: expr.InNested + "(any, any) boolean", run: inNested},
	}
}

func nullUnless(known bool) error {
	if known {
		return nil
	}
	return errNull
}

// RequireOrder fails unless values of t have an order.
func RequireOrder(t types.Type) error {
	if t.Orderable() {
		return nil
	}
	return sqlerr.New(sqlerr.TypeMismatch, "values of %s have no order", t)
}

// RequireEquality fails unless values of t can be compared.
func RequireEquality(t types.Type) error {
	if t.Comparable() {
		return nil
	}
	return sqlerr.New(sqlerr.TypeMismatch, "values of %s cannot be compared", t)
}

func canonicalKey(c *Call) (*vector.Vector, error) {
	t := c.params[0]
	if t.IsNested() {
		values := read[string](c, 0)
		return each(c, func(row int) (string, error) { return c.built(t.AppendKeys(c.text[:0], values[row])) })
	}
	out, instants := vector.Alloc[int64](&c.out, c.result, c.n)
	for row, x := range read[types.Int128](c, 0) {
		instants[row], _ = types.Unzoned(x)
	}
	return out, nil
}

func matchKey(c *Call) (*vector.Vector, error) {
	for row, value := range read[string](c, 0) {
		if !c.isNull(row) && !types.EqualsItself(value) {
			c.setNull(row)
		}
	}
	return identity(c)
}

// A nestedList is the constant list of an IN.
type nestedList struct {
	members map[string]bool // the items that can equal a value
	others  []byte          // the rest, as an array
}

func newNestedList(items string) *nestedList {
	list := &nestedList{members: map[string]bool{}}
	for item := range types.Elements(strings.Clone(items)) {
		if !item.IsNull() && types.EqualsItself(item.Bytes()) {
			list.members[item.Bytes()] = true
		} else {
			list.others = append(list.others, item...)
		}
	}
	return list
}

func inNested(c *Call) (*vector.Vector, error) {
	values, lists := read[string](c, 0), read[string](c, 1)
	if c.memo == nil && c.source.Args[1].Op == expr.OpLiteral {
		c.memo = newNestedList(lists[0])
	}
	list, _ := c.memo.(*nestedList)
	return each(c, func(row int) (int64, error) {
		value, items := at(values, row), at(lists, row)
		if list != nil && types.EqualsItself(value) {
			if list.members[value] {
				return 1, nil
			}
			items = types.Borrow(list.others)
		}
		allKnown := true
		for item := range types.Elements(items) {
			equal, known := false, false
			if !item.IsNull() {
				equal, known = types.EqualNested(value, item.Bytes())
			}
			if equal && known {
				return 1, nil
			}
			allKnown = allKnown && known
		}
		return 0, nullUnless(allKnown)
	})
}

// bestByKey is [best] for nested values that have synonyms.
func bestByKey(c *Call, direction int) (*vector.Vector, error) {
	return best(c, func(x, y string) bool {
		c.text = c.result.AppendKeys(c.text[:0], x)
		split := len(c.text)
		c.text = c.result.AppendKeys(c.text, y)
		return strings.Compare(types.Borrow(c.text[:split]), types.Borrow(c.text[split:])) == direction
	})
}
