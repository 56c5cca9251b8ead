package aggregate

import (
	"slices"
	"strings"
	"unsafe"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/nested"
	"shoal/operators/sort"
	"shoal/operators/vector"
)

// mostBest is the greatest n of min, max, min_by and max_by.
const mostBest = 10_000

func resolveBestBy(args []types.Type) (Function, bool) { return resolveBest(args, 1) }

// resolveBest takes the value first, the key at the given position, and after that perhaps a count.
func resolveBest(args []types.Type, key int) (Function, bool) {
	switch {
	case len(args) <= key || !args[key].Orderable():
		return Function{}, false
	case len(args) == key+1:
		return gathering(args[0], SeesNulls, args...), true
	}
	params := append(slices.Clone(args[:key+1]), types.BigInt)
	return gathering(types.Array(args[0]), SeesNulls, params...), len(args) == key+2 && isInteger(args[key+1])
}

// A shortlist begins a group's string. Its candidates follow: each a key, and the value that goes with it.
type shortlist struct{ wanted, held int32 }

const shortlistBytes = int(unsafe.Sizeof(shortlist{}))

// best keeps the values with the least or greatest keys, and among ties the first. It lets twice as
// many gather as are wanted, and then drops the worse half, which sets a bar for the rows to come.
type best struct {
	gatherer
	function Function
	prefer   preference
	key      int
	gauge    sort.Gauge
	bars     slots[uint64] // the complement of the word above which a row has no chance

	candidates []candidate
	kept       []byte
}

type candidate struct{ key, value types.Element }

func openBest(prefer preference, key int) func(Function, *memory.Account) Accumulator {
	return func(f Function, account *memory.Account) Accumulator {
		b := &best{function: f, prefer: prefer, key: key, bars: slots[uint64]{account: account}}
		b.gauge = sort.Gauge{Column: key, Descending: prefer == keepGreatest, Type: f.Params[key]}
		b.gatherer = newGatherer(account, b.absorb)
		return b
	}
}

func (b *best) Grow(n int) error {
	if err := b.bars.Grow(n); err != nil {
		return err
	}
	return b.gatherer.Grow(n)
}

func (b *best) Free() {
	b.bars.Free()
	b.gatherer.Free()
}

func (b *best) wantsArray() bool { return len(b.function.Params) > b.key+1 }

func (b *best) Add(groups []int32, args *vector.Batch) (err error) {
	rows := args.Selection()
	for i, word := range b.gauge.Rows(args) {
		group, row := groups[i], int(rows[i])
		if ^word < b.bars.of[group] || anyIsNull(args.Columns[b.key:], row) {
			continue
		}
		wanted := int64(1)
		if b.wantsArray() && b.isEmpty(group) {
			if wanted, err = setting(b.function, "count", args.Columns[b.key+1], row, 1, mostBest); err != nil {
				return err
			}
		}
		b.spare = nested.AppendElement(nested.AppendKey(b.spare[:0], args.Columns[b.key], row), args.Columns[0], row)
		if err := b.offer(group, shortlist{int32(wanted), 1}, b.spare); err != nil {
			return err
		}
	}
	return nil
}

func (b *best) absorb(group int32, state []byte) error {
	return b.offer(group, cast[shortlist](state)[0], state[shortlistBytes:])
}

func (b *best) offer(group int32, offered shortlist, candidates []byte) error {
	at := max(b.size(group), shortlistBytes)
	if state := b.get(group); state != nil {
		ours := cast[shortlist](state)[0]
		if ours.wanted > 1 || offered.held > 1 {
			offered.held += ours.held
		} else if key, _ := types.Cut(types.Borrow(candidates)); b.beats(key, types.Borrow(state[shortlistBytes:])) {
			at = shortlistBytes
		} else {
			return nil
		}
		offered.wanted = ours.wanted
	}
	if err := b.put(group, at, candidates); err != nil {
		return err
	}
	cast[shortlist](b.get(group))[0] = offered
	switch {
	case offered.held >= 2*offered.wanted:
		return b.trim(group)
	case offered.wanted == 1:
		b.setBar(group, types.Borrow(candidates))
	}
	return nil
}

// beats reports whether a key is better than that of the first of some candidates.
func (b *best) beats(key types.Element, candidates string) bool {
	other, _ := types.Cut(candidates)
	return b.compare(candidate{key: key}, candidate{key: other}) < 0
}

func (b *best) compare(x, y candidate) int {
	return strings.Compare(string(y.key), string(x.key)) * int(b.prefer)
}

// winners returns the wanted candidates of a state, best first, in memory that it reuses.
func (b *best) winners(all []candidate, state []byte) []candidate {
	all = all[:0]
	for key, value := range types.Entries(types.Borrow(state[shortlistBytes:])) {
		all = append(all, candidate{key, value})
	}
	slices.SortStableFunc(all, b.compare)
	return all[:min(len(all), int(cast[shortlist](state)[0].wanted))]
}

func (b *best) trim(group int32) error {
	b.candidates, b.kept = b.winners(b.candidates, b.get(group)), b.kept[:0]
	for _, c := range b.candidates {
		b.kept = append(append(b.kept, c.key...), c.value...)
	}
	b.setBar(group, string(b.candidates[len(b.candidates)-1].key))
	cast[shortlist](b.get(group))[0].held = int32(len(b.candidates))
	return b.put(group, shortlistBytes, b.kept)
}

func (b *best) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	var winners []candidate
	if b.wantsArray() {
		return b.finish(groups, buffer, b.function.Result, func(to, state []byte) ([]byte, error) {
			winners = b.winners(winners, state)
			for _, c := range winners {
				to = append(to, c.value...)
			}
			return to, nil
		})
	}
	values := make([]types.Element, len(groups))
	for i, group := range groups {
		if values[i] = types.NullElement; !b.isEmpty(group) {
			_, value := types.Cut(types.Borrow(b.get(group)[shortlistBytes:]))
			values[i] = types.Element(value)
		}
	}
	return nested.Decode(buffer, b.function.Result, values), nil
}

// setBar takes the key of the first of some candidates.
func (b *best) setBar(group int32, candidates string) {
	key, _ := types.Cut(candidates)
	b.bars.of[group] = ^b.gauge.Of(key.Value())
}
