// Package await is a condition variable whose waits end with a context.
package await

import (
	"context"
	"sync"
)

// A Signal tells those who wait that something has changed. Its zero value is ready
// for use. It is guarded by the same lock as that which they wait for.
type Signal struct{ changed chan struct{} } // nil unless someone waits

// Wake has all who wait look again. The caller holds the lock.
func (s *Signal) Wake() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Until blocks until ready, which it calls under lock, returns true; or returns the cause of ctx's end.
func (s *Signal) Until(ctx context.Context, lock sync.Locker, ready func() bool) error {
	for {
		changed := s.unless(lock, ready)
		if changed == nil {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// unless returns nil if ready holds, or else a channel that closes at the next change.
func (s *Signal) unless(lock sync.Locker, ready func() bool) <-chan struct{} {
	lock.Lock()
	defer lock.Unlock()
	if ready() {
		return nil
	}
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}
