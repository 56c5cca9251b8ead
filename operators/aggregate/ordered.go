package aggregate

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/nested"
	"shoal/operators/sort"
	"shoal/operators/vector"
)

// A Direction is how one key orders the rows of a function.
type Direction struct{ Descending, NullsFirst bool }

// OrderedBy returns a function that gives f its rows in the order of keys, which it takes after f's own
// arguments. Rows that tie come in the order of those arguments, so the result never depends on chance.
func (f Function) OrderedBy(keys []types.Type, order []Direction) Function {
	g := gathering(f.Result, f.Traits&(SeesNulls|Counts)|IgnoresOrder|KeepsAll, slices.Concat(f.Params, keys)...)
	g.Name, g.Order = f.Name, order
	return g
}

// Plain undoes [Function.OrderedBy].
func (f Function) Plain() Function {
	plain, _ := Resolve(f.Name, f.Params[:len(f.Params)-len(f.Order)])
	return plain
}

// ordered keeps each row as a record, and runs the plain function only when a result is wanted. A record is the
// lengths of its keys and of its arguments, then the keys in a form that orders as bytes, then the arguments.
type ordered struct {
	gatherer
	plain Function
	order []Direction
	row   []byte
}

func openOrdered(f Function, account *memory.Account) Accumulator {
	o := &ordered{plain: f.Plain(), order: f.Order}
	o.gatherer = newGatherer(account, o.extend)
	return o
}

func (o *ordered) Add(groups []int32, args *vector.Batch) error {
	values, keys := args.Columns[:len(o.plain.Params)], args.Columns[len(o.plain.Params):]
	return eachRow(groups, args, nil, func(group int32, row int) error {
		o.row = o.row[:0]
		for k, key := range keys {
			o.row = o.order[k].appendKey(o.row, key, row)
		}
		keyBytes := len(o.row)
		o.row = appendElements(o.row, values, row)
		o.spare = binary.AppendUvarint(binary.AppendUvarint(o.spare[:0], uint64(keyBytes)), uint64(len(o.row)-keyBytes))
		o.spare = append(o.spare, o.row...)
		return o.extend(group, o.spare)
	})
}

// appendKey relies on there being no element that begins with 0, and none but NULL that begins with its complement.
func (d Direction) appendKey(to []byte, v *vector.Vector, row int) []byte {
	start := len(to)
	to = nested.AppendKey(to, v, row)
	invert := d.Descending
	if types.Element(types.Borrow(to[start:])).IsNull() {
		invert = d.NullsFirst
	}
	for i := start; invert && i < len(to); i++ {
		to[i] = ^to[i]
	}
	return to
}

// A record is where one row lies in its group's string.
type record struct {
	prefix            uint64
	keys, values, end uint32
}

// sorted returns the records of a state in order, in memory that it reuses.
func (o *ordered) sorted(records []record, state []byte) (_ []record, err error) {
	records = records[:0]
	for at := 0; at < len(state); {
		keyBytes, n := binary.Uvarint(state[at:])
		valueBytes, m := binary.Uvarint(state[at+n:])
		start := at + n + m
		at = start + int(keyBytes+valueBytes)
		if records, err = memory.Grow(o.account, records, 1); err != nil {
			return records, err
		}
		records[len(records)-1] = record{sort.Prefix(types.Borrow(state[start:at])), uint32(start), uint32(start) + uint32(keyBytes), uint32(at)}
	}
	slices.SortFunc(records, func(a, b record) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return bytes.Compare(state[a.keys:a.end], state[b.keys:b.end])
	})
	return records, nil
}

func (o *ordered) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	var records []record
	r := newReplay(o.plain, o.account)
	defer func() { r.Free(); memory.Free(o.account, records) }()
	err := r.Grow(len(groups))
	for i := 0; i < len(groups) && err == nil; i++ {
		state := o.get(groups[i])
		records, err = o.sorted(records, state)
		for j := 0; j < len(records) && err == nil; j++ {
			err = r.add(int32(i), types.Borrow(state[records[j].values:records[j].end]))
		}
	}
	if err == nil {
		err = r.flush()
	}
	if err != nil {
		return nil, err
	}
	return r.Result(vector.All(len(groups)), buffer)
}

// A replay makes batches for an accumulator out of rows of elements.
type replay struct {
	Accumulator
	params   []types.Type
	groups   []int32
	elements [][]types.Element
	buffers  []vector.Buffer
}

func newReplay(f Function, account *memory.Account) *replay {
	n := len(f.Params)
	return &replay{Accumulator: f.NewAccumulator(account), params: f.Params, elements: make([][]types.Element, n), buffers: make([]vector.Buffer, n)}
}

func (r *replay) add(group int32, row string) error {
	for c := range r.elements {
		var element types.Element
		element, row = types.Cut(row)
		r.elements[c] = append(r.elements[c], element)
	}
	if r.groups = append(r.groups, group); len(r.groups) < vector.BatchRows {
		return nil
	}
	return r.flush()
}

func (r *replay) flush() error {
	groups, args := r.groups, vector.Batch{Len: len(r.groups)}
	for c, elements := range r.elements {
		args.Columns, r.elements[c] = append(args.Columns, nested.Decode(&r.buffers[c], r.params[c], elements)), elements[:0]
	}
	r.groups = groups[:0]
	return r.Add(groups, &args)
}
