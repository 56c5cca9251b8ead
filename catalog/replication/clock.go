package replication

import (
	"slices"
	"time"
)

// maxClockTrip bounds the round trip of a reading, which is wrong by up to half of it.
const maxClockTrip = time.Second

// readClock notes the wall clock in a member's answer to what was asked at the given uptime.
func (r *replica) readClock(member string, wall int64, asked time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now := r.uptime(); now-asked <= maxClockTrip {
		r.boots[member] = wall - int64(asked+now)/2
		r.boots[r.name] = r.wall().UnixNano() - int64(now)
	}
}

// Now returns the mesh's time: the median of the members' wall clocks as last read,
// carried forward by uptime. Peers agree on it even if one clock is wrong, or is set
// while they are cut off from each other.
func (r *replica) Now() time.Time {
	members := r.members()
	r.mu.Lock()
	defer r.mu.Unlock()
	var boots []int64
	for _, m := range members {
		if boot, ok := r.boots[m.Name]; ok {
			boots = append(boots, boot)
		}
	}
	if len(boots) < 2 {
		return r.wall()
	}
	slices.Sort(boots)
	return time.Unix(0, boots[(len(boots)-1)/2]).Add(r.uptime())
}
