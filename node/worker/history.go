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
	Canceled State = "canceled" // the query ended, had no use for more of its rows, or runs it again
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

// tasks describes the share's attempts.
func (s *Share) tasks() (tasks []Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.attempts {
		tasks = append(tasks, Task{
			Query: s.query.ID, Stage: t.Stage, Attempt: t.Round,
			Peer: s.worker.self.Name, Coordinator: s.assignment.Execution.Coordinator.Name, State: t.state,
			Splits: t.splits, Rows: t.output.Rows.Load(), Bytes: t.output.Bytes.Load(),
			Started: t.started, Ended: t.ended,
		})
	}
	return tasks
}

// A history keeps the latest tasks, oldest first.
type history []Task

func (h *history) add(t Task) { *h = append((*h)[max(0, len(*h)+1-historyTasks):], t) }

// Tasks returns this peer's running and recent tasks, in the order in which they started.
func (w *Worker) Tasks() []Task {
	w.mu.Lock()
	tasks := slices.Clone(w.recent)
	for _, s := range w.shares {
		tasks = append(tasks, s.tasks()...)
	}
	w.mu.Unlock()
	slices.SortFunc(tasks, func(a, b Task) int {
		return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Stage, b.Stage))
	})
	return tasks
}
