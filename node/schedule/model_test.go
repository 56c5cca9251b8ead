package schedule

import (
	"maps"
	"slices"

	"shoal/node/link"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// The model of a worker. A row is the index of the split that it came from. A task passes on the
// rows of its scan and its inputs, and spoils them all if a broadcast input is not exactly a table.

const spoiledRow = -1

type modelPeer struct {
	link.Peer
	world   *world
	orders  []link.Order  // on their way to it
	reports []link.Report // on their way from it
	crashed bool
	parted  bool // from the coordinator, and not from the others
	pace    int  // it acts in one round of so many

	peers    map[link.Peer]bool
	covers   map[int][]modelSource
	attempts map[link.AttemptID]*modelAttempt
	running  []*modelAttempt
}

type modelSource struct {
	link.Placement
	peer *modelPeer
}

type modelAttempt struct {
	link.Launch
	stage           *stages.Stage
	scan            int // 0 if there is none
	inputs          []*modelInput
	queue, rows     []int
	asking, last    bool
	finished, ended bool
	discarded       bool
}

type modelInput struct {
	node  int
	stage *stages.Stage
	got   map[link.AttemptID][]int // nil for an attempt that it has only begun to read
	ended bool
}

func (p *modelPeer) report(r link.Report) { p.reports = append(p.reports, r) }

func (p *modelPeer) end(t *modelAttempt, outcome link.Outcome) {
	if !t.ended {
		t.ended, t.finished = true, outcome == link.Finished
		p.report(link.Report{Ended: &link.Ended{Attempt: t.ID, Outcome: outcome}})
	}
}

func (p *modelPeer) obey(o link.Order) {
	switch {
	case o.Change != nil:
		p.apply(o.Change)
	case o.Grant != nil:
		t := p.attempts[o.Grant.Attempt]
		for _, split := range o.Grant.Splits {
			t.queue = append(t.queue, split.Index)
		}
		t.asking, t.last = false, o.Grant.Last
	case o.Cancel != 0:
		p.end(p.attempts[o.Cancel], link.Canceled)
	}
}

func (p *modelPeer) apply(c *link.Change) {
	p.peers = map[link.Peer]bool{}
	for _, peer := range c.Peers {
		p.peers[peer] = true
	}
	for _, id := range c.Discard {
		p.attempts[id].discarded = true
		p.end(p.attempts[id], link.Canceled)
	}
	for _, cover := range c.Covers {
		p.covers[cover.Stage] = nil
		kept := map[link.AttemptID]bool{}
		for _, at := range cover.Attempts {
			p.covers[cover.Stage], kept[at.ID] = append(p.covers[cover.Stage], modelSource{at, p.world.byName[c.Peers[at.Peer].Name]}), true
		}
		for _, t := range p.running {
			for _, in := range t.inputs {
				if in.stage.ID == cover.Stage && !in.ended && slices.ContainsFunc(slices.Collect(maps.Keys(in.got)), func(id link.AttemptID) bool { return !kept[id] }) {
					p.end(t, link.Canceled)
				}
			}
		}
	}
	for _, launch := range c.Launch {
		t := &modelAttempt{Launch: launch, stage: p.world.stages[launch.Stage]}
		for n := range t.stage.Root.All() {
			switch op := n.Op.(type) {
			case *plan.Scan:
				t.scan = n.ID
			case *plan.Receive:
				t.inputs = append(t.inputs, &modelInput{node: n.ID, stage: p.world.stages[op.Stage], got: map[link.AttemptID][]int{}})
			}
		}
		p.attempts[t.ID], p.running = t, append(p.running, t)
	}
	p.report(link.Report{Applied: c.Epoch})
}

func (p *modelPeer) work() {
	p.running = slices.DeleteFunc(p.running, func(t *modelAttempt) bool { return t.ended })
	for _, t := range p.running {
		done := t.scan == 0 || p.scan(t)
		for _, in := range t.inputs {
			done = p.read(t, in) && done
		}
		if done {
			p.end(t, link.Finished)
		}
	}
}

func (p *modelPeer) scan(t *modelAttempt) (done bool) {
	if len(t.queue) > 0 {
		t.rows, t.queue = append(t.rows, t.queue[0]), t.queue[1:]
	} else if !t.last && !t.asking {
		t.asking = true
		p.report(link.Report{Want: &link.Want{Attempt: t.ID, Scan: t.scan, Count: 2}})
	}
	return t.last && len(t.queue) == 0
}

func (p *modelPeer) read(t *modelAttempt, in *modelInput) (done bool) {
	if in.ended {
		return true
	}
	var rows []int
	routing := in.stage.Output.Routing
	cover, waits := p.covers[in.stage.ID], 0
	for i := range cover {
		from := cover[(i+int(t.ID))%len(cover)]
		if partition, ok := routing.Partition(from.Slot, t.Slot); ok && in.got[from.ID] == nil {
			if p.fetch(in, from, partition); in.got[from.ID] == nil {
				if waits++; waits == 3 { // it gets no further in this round
					break
				}
			}
		}
	}
	if in.ended = waits == 0; !in.ended {
		return false
	}
	for _, got := range in.got {
		rows = append(rows, got...)
	}
	if routing == stages.Shuffle && t.Piece.Of > 0 {
		rows = slices.DeleteFunc(rows, func(row int) bool { return max(row, 0)/p.world.slots%t.Piece.Of != t.Piece.Index })
	}
	if routing != stages.Broadcast {
		t.rows = append(t.rows, rows...)
	} else if !p.world.isTable(rows) {
		t.rows = append(t.rows, spoiledRow)
	}
	p.report(link.Report{Consumed: &link.Consumed{Attempt: t.ID, Input: in.node}})
	return true
}

func (p *modelPeer) fetch(in *modelInput, from modelSource, partition int) {
	source := from.peer.attempts[from.ID]
	if from.peer.crashed || source == nil || source.discarded || len(source.rows) == 0 && !source.finished || !from.peer.peers[p.Peer] {
		return
	}
	if in.got[from.ID] = nil; source.finished {
		in.got[from.ID] = slices.DeleteFunc(append([]int{}, source.rows...), func(row int) bool {
			return in.stage.Output.Routing == stages.Shuffle && max(row, 0)%p.world.slots != partition
		})
	}
}
