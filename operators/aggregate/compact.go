package aggregate

import "shoal/operators/vector"

// A worker's piles are worth a look when they have compactRows, and after that whenever they have grown by compactGrowth.
const compactRows, compactGrowth = 1 << 22, 4

// compact merges a worker's piles into one, if the first part shows that few rows would be left.
// So its memory follows the number of groups, however far apart their rows come.
func (w *worker) compact() error {
	rows, _ := w.piles.size(parts{0, allParts})
	if rows < max(compactRows, compactGrowth*w.compacted) {
		return nil
	}
	g := newGroups(w.spec, w.account)
	defer g.free()
	if w.compacted = rows / 2; !w.fitsOneTable(w.piles.size(parts{0, 1})) {
		return nil
	}
	if err := w.piles.mergeInto(g, parts{0, 1}, 0); err != nil {
		return err
	}
	perPart := g.len() + g.len()/16
	bytes := allParts * (g.bytes() + perPart*16*len(w.states))
	if compactGrowth*perPart*allParts > rows || int64(bytes) > w.account.Slack()/8 || !w.fitsOneTable(perPart*allParts, bytes) {
		return nil
	}
	merged, err := newPile(w.account, &w.merge, w.states, perPart*allParts)
	for part := 0; part < allParts && err == nil; part++ {
		if part > 0 {
			g.free()
			err = w.piles.mergeInto(g, parts{part, part + 1}, perPart)
		}
		if w.order = vector.Resized(w.order, g.len()); err == nil {
			for id := range w.order {
				w.order[id] = int32(id)
			}
			err = g.eachState(w.order, merged.add)
		}
		merged.starts[part+1] = int32(len(merged.hashes))
	}
	for _, p := range w.piles {
		p.free()
	}
	w.piles, w.compacted = stack{merged}, len(merged.hashes)
	return err
}
