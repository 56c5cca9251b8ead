package link

import (
	"context"
	"sync"
)

// An Outbox keeps messages in order for one taker, so that posting
// one never waits. The plan bounds how many there can be.
type Outbox[T any] struct {
	mu     sync.Mutex
	queue  []T
	closed bool
	posted chan struct{}
}

// NewOutbox returns an empty outbox.
func NewOutbox[T any]() *Outbox[T] { return &Outbox[T]{posted: make(chan struct{}, 1)} }

// Post queues a message.
func (o *Outbox[T]) Post(message T) { o.change(func() { o.queue = append(o.queue, message) }) }

// Close ends the stream after the messages posted so far. Later ones may be dropped.
func (o *Outbox[T]) Close() { o.change(func() { o.closed = true }) }

func (o *Outbox[T]) change(edit func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	edit()
	select {
	case o.posted <- struct{}{}:
	default:
	}
}

// Take waits for a change, and returns the messages that are queued and whether the outbox is closed.
func (o *Outbox[T]) Take(ctx context.Context) (messages []T, closed bool, err error) {
	select {
	case <-o.posted:
	case <-ctx.Done():
		return nil, false, context.Cause(ctx)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	messages, o.queue = o.queue, nil
	return messages, o.closed, nil
}

// Send writes messages to s as they are posted, until the outbox is closed or ctx ends.
func (o *Outbox[T]) Send(ctx context.Context, s Stream) error {
	for {
		messages, closed, err := o.Take(ctx)
		if err != nil {
			return err
		}
		for _, message := range messages {
			if err := Write(s, message); err != nil {
				return err
			}
		}
		if closed {
			return s.CloseWrite()
		}
	}
}
