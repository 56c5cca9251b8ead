package replication

import (
	"math"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/gossip"
)

// The values of [Config.FenceAfter] that have names.
const (
	DefaultFenceAfter               = time.Minute
	MinFenceAfter                   = time.Second
	Never             time.Duration = math.MaxInt64
)

// lag returns how far behind each member this peer may be. Passing it on lets a peer
// vouch for all that it has synced with, so nobody has to call on half the mesh.
func (r *replica) lag() map[string]time.Duration {
	if r.catalog.Snapshot().MeshID() == "" {
		return nil // an empty data folder is no witness
	}
	members := r.members()
	r.mu.Lock()
	defer r.mu.Unlock()
	now, lag := r.uptime(), make(map[string]time.Duration, len(members))
	for _, m := range members {
		if at, ok := r.synced[m.Name]; ok {
			lag[m.Name] = now - at
		}
	}
	lag[r.name] = 0
	return lag
}

// credit takes over the lag of a peer whose changes this one now has. That peer
// answered after the uptime asked, so a slow answer never makes this one seem fresher.
func (r *replica) credit(lag map[string]time.Duration, asked time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, behind := range lag {
		if at, ok := r.synced[name]; !ok || asked-behind > at {
			r.synced[name] = asked - behind
		}
	}
}

// count keeps [replica.due] up with the members. Those there at the start are due at once. A newcomer is given
// time, or it would fence a small mesh just by joining; this peer is no worse off than had it not yet heard of it.
func (r *replica) count(members []gossip.Member, now time.Duration) {
	due := make(map[string]time.Duration, len(members))
	for _, m := range members {
		if at, known := r.due[m.Name]; known || r.due == nil {
			due[m.Name] = at
		} else {
			due[m.Name] = now + r.fenceAfter
		}
	}
	r.due = due
}

// Fenced returns an error that names the remedy, unless this peer has all that a majority of members
// had [Config.FenceAfter] ago, and so every change that a majority had acknowledged by then.
func (r *replica) Fenced() error {
	if r.fenceAfter == Never {
		return nil
	}
	members := r.members()
	r.mu.Lock()
	defer r.mu.Unlock()
	now, fresh, stale := r.uptime(), 0, 0
	r.count(members, now)
	for _, m := range members {
		if at, ok := r.synced[m.Name]; m.Name == r.name || ok && now-at <= r.fenceAfter {
			fresh++
		} else if now >= r.due[m.Name] {
			stale++
		}
	}
	if fresh > stale {
		return nil
	}
	return sqlerr.New(sqlerr.Fenced, "this peer is fenced and serves only administrators: it has synced with %d of %d peers, itself included, in the last %gs",
		fresh, len(members), r.fenceAfter.Seconds()).
		WithHint("bring back the peers that `shoal members` lists as failed or incompatible, drop those gone for good with `shoal members forget NAME`, or start with --fence-after never")
}
