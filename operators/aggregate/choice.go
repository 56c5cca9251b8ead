package aggregate

import (
	"bytes"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A preference is the result of comparing a new value with the chosen one that makes it the choice.
type preference int

const (
	keepLeast    preference = -1
	keepGreatest preference = +1
	keepFirst    preference = 2 // which no comparison gives
)

func resolveChoice(args []types.Type) (Function, bool) {
	if len(args) != 1 {
		return Function{}, false
	}
	return Function{Params: args, Result: args[0], State: args, Traits: Idempotent}, true
}

func resolveExtreme(args []types.Type) (Function, bool) {
	f, ok := resolveChoice(args)
	switch {
	case len(args) == 2:
		return resolveBest(args, 0)
	case !ok || !args[0].Orderable():
		return f, false
	case args[0].IsNested() && args[0].HasSynonyms(): // which do not order as their bytes do
		return gathering(args[0], Idempotent, args...), true
	case !args[0].IsFloat(): // of which the two zeros tie
		f.Traits |= IgnoresOrder
	}
	return f, true
}

func openExtreme(prefer preference) func(Function, *memory.Account) Accumulator {
	return func(f Function, account *memory.Account) Accumulator {
		if f.Is(Gathers) {
			return openBest(prefer, 0)(f, account)
		}
		return openChoice(prefer)(f, account)
	}
}

func resolveLogical(args []types.Type) (Function, bool) {
	f, _ := resolveExtreme([]types.Type{types.Boolean})
	return f, len(args) == 1 && args[0].Kind <= types.KindBoolean
}

// openChoice serves the functions whose result is one of their inputs, and so is their state too.
func openChoice(prefer preference) func(Function, *memory.Account) Accumulator {
	return func(f Function, account *memory.Account) Accumulator {
		switch vector.Widest(f.Result) {
		case vector.Bytes:
			return choice{&stringChooser{account: account, t: f.Result, prefer: prefer}}
		case vector.Float64:
			return newFixedChoice(f.Result, account, prefer, chooseFloats)
		case vector.Int128:
			return newFixedChoice(f.Result, account, prefer, chooseWide)
		case vector.Int8:
			return newFixedChoice(f.Result, account, prefer, chooseIntegers[int8])
		}
		return newFixedChoice(f.Result, account, prefer, chooseIntegers[int64])
	}
}

type chooser interface {
	Grow(n int) error
	Add(groups []int32, args *vector.Batch) error
	Combine(into, from []int32) error
	Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error)
	Free()
}

type choice struct{ chooser }

func (c choice) Merge(groups []int32, states *vector.Batch) error { return c.Add(groups, states) }

func (c choice) State(groups []int32, buffers []vector.Buffer, columns []*vector.Vector) ([]*vector.Vector, error) {
	v, err := c.Result(groups, &buffers[0])
	return append(columns, v), err
}

type chosen[T vector.Fixed] struct {
	value T
	valid bool
}

type chooseFunc[T vector.Fixed] func(slots []chosen[T], groups []int32, values []T, nulls []bool, prefer preference)

type fixedChooser[T vector.Fixed] struct {
	slots[chosen[T]]
	t      types.Type
	prefer preference
	choose chooseFunc[T]

	values []T
	empty  []bool
}

func newFixedChoice[T vector.Fixed](t types.Type, account *memory.Account, prefer preference, choose chooseFunc[T]) Accumulator {
	return choice{&fixedChooser[T]{account: account, t: t, prefer: prefer, choose: choose}}
}

func (c *fixedChooser[T]) Add(groups []int32, args *vector.Batch) error {
	v := c.scratch[0].Widen(args.Columns[0], args.Sel, vector.LayoutOf[T]())
	c.choose(c.of, groups, vector.Values[T](v), v.Nulls, c.prefer)
	return nil
}

// Combine takes as many merges at once as read no group that an earlier one of them writes.
func (c *fixedChooser[T]) Combine(into, from []int32) error {
	c.values, c.empty = vector.Resized(c.values, len(into)), vector.Resized(c.empty, len(into))
	for len(into) > 0 {
		n, least, most := 0, into[0], into[0]
		for ; n == 0 || n < len(into) && (from[n] < least || from[n] > most); n++ {
			part := &c.of[from[n]]
			c.values[n], c.empty[n], least, most = part.value, !part.valid, min(least, into[n]), max(most, into[n])
		}
		c.choose(c.of, into[:n], c.values[:n], c.empty[:n], c.prefer)
		into, from = into[n:], from[n:]
	}
	return nil
}

func (c *fixedChooser[T]) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	v, values := vector.Alloc[T](buffer, c.t, len(groups))
	for i, group := range groups {
		values[i] = c.of[group].value
	}
	nullWhere(buffer, groups, func(group int32) bool { return !c.of[group].valid })
	return v, nil
}

func chooseIntegers[T vector.Integer](slots []chosen[T], groups []int32, values []T, nulls []bool, prefer preference) {
	for i, x := range values {
		if nulls != nil && nulls[i] {
			continue
		}
		slot := &slots[groups[i]]
		held := slot.value
		if !slot.valid {
			held = x
		}
		switch prefer {
		case keepLeast:
			held = min(held, x)
		case keepGreatest:
			held = max(held, x)
		}
		*slot = chosen[T]{held, true}
	}
}

func chooseFloats(slots []chosen[float64], groups []int32, values []float64, nulls []bool, prefer preference) {
	chooseBy(slots, groups, values, nulls, prefer, types.CompareFloats)
}

func chooseWide(slots []chosen[types.Int128], groups []int32, values []types.Int128, nulls []bool, prefer preference) {
	chooseBy(slots, groups, values, nulls, prefer, types.Int128.Cmp)
}

func chooseBy[T vector.Fixed](slots []chosen[T], groups []int32, values []T, nulls []bool, prefer preference, compare func(a, b T) int) {
	for i, x := range values {
		slot := &slots[groups[i]]
		if (nulls == nil || !nulls[i]) && (!slot.valid || compare(x, slot.value) == int(prefer)) {
			*slot = chosen[T]{x, true}
		}
	}
}

// A chosenString lies in its chooser's heap, with room to be replaced by a longer one.
type chosenString struct {
	start, length, room int
	valid               bool
}

type stringChooser struct {
	slots[chosenString]
	t      types.Type
	prefer preference
	heap   []byte
}

func (c *stringChooser) text(slot *chosenString) []byte { return c.heap[slot.start:][:slot.length] }

func (c *stringChooser) Add(groups []int32, args *vector.Batch) (err error) {
	for i, row := range args.Selection() {
		v, at := args.Columns[0].Resolve(int(row))
		slot := &c.of[groups[i]]
		if v.Nulls != nil && v.Nulls[at] || slot.valid && bytes.Compare(v.Bytes(at), c.text(slot)) != int(c.prefer) {
			continue
		}
		if slot.length, slot.valid = len(v.Bytes(at)), true; slot.length > slot.room {
			slot.start, slot.room = len(c.heap), max(slot.length, 2*slot.room)
			if c.heap, err = memory.Grow(c.account, c.heap, slot.room); err != nil {
				return err
			}
		}
		copy(c.text(slot), v.Bytes(at))
	}
	return nil
}

// Combine shares the text, which only Add would overwrite.
func (c *stringChooser) Combine(into, from []int32) error {
	for i, group := range into {
		slot, part := &c.of[group], &c.of[from[i]]
		if part.valid && (!slot.valid || bytes.Compare(c.text(part), c.text(slot)) == int(c.prefer)) {
			*slot = *part
		}
	}
	return nil
}

func (c *stringChooser) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	v := buffer.AllocBytes(c.t, 0, 0)
	for _, group := range groups {
		buffer.AppendBytes(c.text(&c.of[group]))
	}
	nullWhere(buffer, groups, func(group int32) bool { return !c.of[group].valid })
	return v, nil
}

func (c *stringChooser) Free() {
	c.slots.Free()
	memory.Free(c.account, c.heap)
	c.heap = nil
}
