package worker

import (
	"cmp"
	"slices"
	"time"
)

// historyTasks is how many tasks of closed shares a peer remembers.
const historyTasks = 4096

// A State says how a task is doing.
type State string

// The states of a task.
const (
	Running  State = "running"
	Finished State = "finished"
	Canceled State = "canceled" // the query ended, or had no use for more of its rows
	Failed   State = "failed"
)

// A Task describes a task at one moment.
type Task struct {
	Query             string
	Stage, Attempt    int
	Peer, Coordinator string
	State             State
	Splits            int64 // that it has begun
	Rows, Bytes       int64 // that it has put out
	Started, Ended    time.Time
}

func (t *attempt) snapshot() Task {
	a := t.share.assignment
	t.mu.Lock()
	defer t.mu.Unlock()
	return Task{
		Query: a.Query.ID, Stage: t.id.Stage, Attempt: t.id.Attempt,
		Peer: t.share.worker.self.Name, Coordinator: a.Execution.Coordinator.Name, State: t.state,
		Splits: t.splits.Load(), Rows: t.output.Rows.Load(), Bytes: t.output.Bytes.Load(),
		Started: t.started, Ended: t.ended,
	}
}

// A history keeps the latest tasks, oldest first.
type history []Task

func (h *history) add(t Task) { *h = append((*h)[max(0, len(*h)+1-historyTasks):], t) }

// Tasks returns this peer's running and recent tasks, in the order in which they started.
func (w *Worker) Tasks() []Task {
	w.mu.Lock()
	tasks := slices.Clone(w.recent)
	for _, s := range w.shares {
		for _, t := range s.tasks {
			tasks = append(tasks, t.snapshot())
		}
	}
	w.mu.Unlock()
	slices.SortFunc(tasks, func(a, b Task) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Stage, b.Stage)) })
	return tasks
}
