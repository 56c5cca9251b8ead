package schedule

import (
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// A stage is one of the plan's, and its attempts.
type stage struct {
	*stages.Stage
	slots           int
	inputs, readers []edge
	deals           []*deal
	// An elastic stage has no slots to keep to. Any number of tasks may share its
	// splits, since each gets all rows of its inputs and no reader tells them apart.
	elastic bool
	// In a divisible stage several attempts can share a slot, since all that is in it came by the hash of a key.
	divisible bool
	// A fragile stage makes a runtime filter that varies. Rows that it has kept out
	// of other stages might be wanted by a second run.
	fragile bool

	cover   []*attempt
	version int // of the cover
	rounds  int
	needed  bool
	// revised says that the cover has lost an attempt that some reader may have read.
	revised bool
}

// An edge is a [plan.Receive] node.
type edge struct {
	node               int
	producer, consumer *stage
}

func (e edge) shuffles() bool { return e.producer.Output.Routing == stages.Shuffle }

func (s *Schedule) outline() error {
	filters := map[plan.FilterID]*filter{}
	for _, planned := range s.assignment.Query.Plan.Stages {
		st := &stage{Stage: planned, slots: s.assignment.SlotsOf(planned), elastic: planned.Spread && planned.Output.Routing != stages.Stay}
		st.divisible, s.stages = st.elastic, append(s.stages, st)
		for _, made := range st.Filters {
			filters[made.ID] = &filter{id: made.ID, maker: st, whole: s.assignment.MakesWhole(planned, made)}
			s.filters = append(s.filters, filters[made.ID])
			st.elastic, st.fragile = st.elastic && made.Whole, st.fragile || made.Varies
		}
	}
	for _, st := range s.stages {
		for n := range st.Root.All() {
			var targets []plan.FilterTarget
			switch op := n.Op.(type) {
			case *plan.Scan:
				s.deals[n.ID] = newDeal(n.ID, st)
				st.deals, targets = append(st.deals, s.deals[n.ID]), op.RuntimeFilters
			case *plan.Receive:
				if err := connect(edge{n.ID, s.stages[op.Stage], st}, s.assignment.Slots); err != nil {
					return err
				}
				targets = op.RuntimeFilters
			}
			for _, target := range targets {
				if f := filters[target.ID]; f != nil {
					f.users = append(f.users, st)
				}
			}
		}
		st.elastic = st.elastic && len(st.deals) > 0
		st.divisible = st.divisible && len(st.deals) == 0 && slices.ContainsFunc(st.inputs, edge.shuffles)
	}
	return nil
}

func connect(e edge, slots int) error {
	routing := e.producer.Output.Routing
	if routing == stages.Shuffle && e.consumer.slots < slots || routing == stages.Stay && e.consumer.slots < e.producer.slots {
		return sqlerr.New(sqlerr.Internal, "stage %d runs on one peer, but reads the %s of stage %d", e.consumer.ID, routing, e.producer.ID)
	}
	e.consumer.inputs, e.producer.readers = append(e.consumer.inputs, e), append(e.producer.readers, e)
	e.consumer.elastic = e.consumer.elastic && routing == stages.Broadcast
	e.consumer.divisible = e.consumer.divisible && (routing == stages.Broadcast || e.shuffles())
	return nil
}

// all returns a new list of the cover and the attempts that race it.
func (st *stage) all() []*attempt {
	all := slices.Clone(st.cover)
	for _, t := range st.cover {
		if t.rival != nil {
			all = append(all, t.rival)
		}
	}
	return all
}

// missingSlots returns the slots that have no attempt in the cover.
func (st *stage) missingSlots() (missing []int) {
	if st.elastic {
		return nil
	}
	filled := make([]bool, st.slots)
	for _, t := range st.cover {
		filled[t.slot] = true
	}
	for slot := range filled {
		if !filled[slot] {
			missing = append(missing, slot)
		}
	}
	return missing
}

// isWhole reports whether all of the stage's rows are there to be read.
func (st *stage) isWhole() bool {
	return !st.revised && len(st.cover) > 0 && !slices.ContainsFunc(st.cover, func(t *attempt) bool { return !t.finished })
}

// candidates returns the members that may be given more of a stage's work.
func (s *Schedule) candidates(st *stage) []*member {
	if !st.Spread {
		return s.members[:1]
	}
	return slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return m.draining })
}
