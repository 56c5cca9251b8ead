package aggregate

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"shoal/catalog/types"
	"shoal/operators/aggregate/hyperloglog"
	"shoal/operators/aggregate/minhash"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// resolveSetDigest takes the types that Trino holds in the same bits as Shoal, and so hashes alike.
func resolveSetDigest(args []types.Type) (Function, bool) {
	if len(args) != 1 {
		return Function{}, false
	}
	t := args[0]
	return gathering(types.SetDigest, IgnoresOrder, t), isInteger(t) || t.IsText() || t == types.Varbinary ||
		t == types.Date || t.Kind == types.KindTimestamp || t.Kind == types.KindDecimal && t.Precision <= 18
}

func resolveSetDigestUnion(args []types.Type) (Function, bool) {
	return gathering(types.SetDigest, IgnoresOrder, types.SetDigest), len(args) == 1 && (args[0] == types.SetDigest || args[0] == types.Unknown)
}

// setDigest is make_set_digest and merge_set_digest. A group's string is two 32-bit numbers, which are
// how many of the first entries are settled and the length of the rest, and then the rest and the entries.
type setDigest struct {
	gatherer
	merges bool
}

const setHeader, entryBytes = 8, int(unsafe.Sizeof(minhash.Entry{}))

func openSetDigest(f Function, account *memory.Account) Accumulator {
	s := &setDigest{merges: f.Params[0].IsSketch()}
	s.gatherer = newGatherer(account, func(group int32, state []byte) error {
		theirs, _ := setOf(state)
		return s.add(group, theirs)
	})
	return s
}

// setOf returns a digest that lies in state.
func setOf(state []byte) (d minhash.Digest, settled int) {
	if state == nil {
		return d, 0
	}
	end := setHeader + binary.LittleEndian.Uint32(state[4:])
	if end > setHeader {
		d.Rest = state[setHeader:end]
	}
	d.Entries = cast[minhash.Entry](state[end:])
	return d, int(binary.LittleEndian.Uint32(state))
}

func (s *setDigest) Add(groups []int32, args *vector.Batch) error {
	if s.merges {
		return eachSketch(groups, args, func(group int32, stored []byte) error {
			d, err := minhash.Parse(stored)
			if err != nil {
				return err
			}
			return s.add(group, d)
		})
	}
	one := make([]minhash.Entry, 1)
	return eachHash(groups, args, &s.scratch[0], func(group int32, hash uint64) error {
		if d, settled := setOf(s.get(group)); d.Rest != nil && int64(hash) > d.Entries[settled-1].Hash {
			d.Rest.Add(hyperloglog.Coupon(hash))
			return nil
		}
		one[0] = minhash.Entry{Hash: int64(hash), Count: 1}
		return s.add(group, minhash.Digest{Entries: one})
	})
}

// add appends to a group's entries, and settles them when they have doubled.
func (s *setDigest) add(group int32, theirs minhash.Digest) error {
	const spareEntries = 16
	ours, settled := setOf(s.get(group))
	if theirs.Rest == nil && settled > 0 && len(ours.Entries)+len(theirs.Entries) <= 2*settled+spareEntries {
		return s.extend(group, bytesOfEntries(theirs.Entries))
	}
	if ours.Rest == nil {
		ours.Rest = theirs.Rest
	} else if theirs.Rest != nil {
		ours.Rest.Unite(theirs.Rest)
	}
	ours = minhash.Digest{Entries: slices.Concat(ours.Entries, theirs.Entries), Rest: ours.Rest}.Settled()
	s.spare = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(s.spare[:0], uint32(len(ours.Entries))), uint32(len(ours.Rest)))
	s.spare = append(append(s.spare, ours.Rest...), bytesOfEntries(ours.Entries)...)
	return s.put(group, 0, s.spare)
}

func bytesOfEntries(entries []minhash.Entry) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(entries))), len(entries)*entryBytes)
}

func (s *setDigest) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	return s.finish(groups, buffer, types.SetDigest, func(to, state []byte) ([]byte, error) {
		d, _ := setOf(slices.Clone(state))
		return d.Settled().Append(to), nil
	})
}
