package schedule

import (
	"errors"
	"slices"
	"testing"
	"time"

	"shoal/node/link"
	"shoal/planner/stages"
)

// A rival may take a reader away from the peer where its rows stayed, so that it outlives them.
func TestWhatWasMadeOfLostStayingRowsGoesWithThem(t *testing.T) {
	var w world
	shared := w.stage(stages.Stay, true, true)
	w.stage(stages.Gather, false, false, w.stage(stages.Gather, true, false, w.stage(stages.Stay, true, false, shared)))
	peers := []link.Peer{{Name: "a"}, {Name: "b"}}
	s, _ := New(&link.Assignment{Query: link.Query{Plan: &stages.Plan{Stages: w.stages}, Options: link.Options{Failover: true}}, Slots: 2}, peers, 0)
	s.List(w.scans[0], numbered(8))
	_, _ = s.Orders(time.Now())
	moved := s.stages[2].cover[1]
	moved.member = s.members[0]
	s.Hear(peers[0], link.Report{Ended: &link.Ended{Attempt: moved.id}})

	s.Lose(peers[1], errors.New("lost"))
	orders, err := s.Orders(time.Now())
	if err != nil || !slices.Equal(orders[0].Change.Discard, []link.AttemptID{moved.id}) {
		t.Errorf("got %+v, %v; the other slot may now be dealt the splits that attempt %d has passed on", orders[0].Change, err, moved.id)
	}
}
