package gossip

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/hashicorp/memberlist"
	"github.com/hashicorp/serf/serf"
)

// The Serf tags that describe a member. Its own tags follow ownTagPrefix.
const (
	idTag        = "id"
	addrTag      = "addr"
	runTag       = "run"
	versionTag   = "version"
	protocolTag  = "protocol"
	oldestTag    = "oldest"
	ownTagPrefix = "."
)

// SetTag publishes a fact about this peer. Its own view has it at once, and
// the others within a few rounds of gossip. All tags share about 300 bytes.
func (m *Mesh) SetTag(key, value string) (err error) {
	m.update(func() {
		self := m.self
		self.Tags = maps.Clone(self.Tags)
		self.Tags[key] = value
		if err = checkTags(self); err == nil {
			m.self = self
		}
	})
	select {
	case m.retag <- struct{}{}:
	default:
	}
	return err
}

// publishTags spares callers of SetTag the wait for Serf's broadcast.
func (m *Mesh) publishTags() {
	for {
		select {
		case <-m.retag:
			if err := m.serf.SetTags(serfTags(m.Self())); err != nil {
				m.config.Logger.Debug("tags are slow to spread", "error", err)
			}
		case <-m.ctx.Done():
			return
		}
	}
}

// checkTags errs on the safe side of Serf's encoding, which is MessagePack.
func checkTags(m Member) error {
	const mapOverhead, stringOverhead = 4, 3
	size := mapOverhead
	for key, value := range serfTags(m) {
		size += len(key) + len(value) + 2*stringOverhead
	}
	if size > memberlist.MetaMaxSize {
		return fmt.Errorf("the peer's address, version and tags take %d bytes, over the limit of %d", size, memberlist.MetaMaxSize)
	}
	return nil
}

func serfTags(m Member) map[string]string {
	tags := map[string]string{
		idTag: m.ID, addrTag: m.Addr, versionTag: m.Version,
		runTag: strconv.FormatInt(m.Run, 36), protocolTag: strconv.Itoa(m.Protocol.Newest), oldestTag: strconv.Itoa(m.Protocol.Oldest),
	}
	for key, value := range m.Tags {
		tags[ownTagPrefix+key] = value
	}
	return tags
}

func fromSerf(s serf.Member) Member {
	m := Member{Name: s.Name, ID: s.Tags[idTag], Addr: s.Tags[addrTag], Version: s.Tags[versionTag], Tags: map[string]string{}}
	m.Run, _ = strconv.ParseInt(s.Tags[runTag], 36, 64) // serfTags wrote the numbers
	m.Protocol.Oldest, _ = strconv.Atoi(s.Tags[oldestTag])
	m.Protocol.Newest, _ = strconv.Atoi(s.Tags[protocolTag])
	// Serf's own record of a leave names no run, so a stale one could take a crashed
	// peer out of the count. Only a goodbye makes a member Left.
	m.State = Failed
	if s.Status == serf.StatusAlive || s.Status == serf.StatusLeaving {
		m.State = Alive
	}
	for key, value := range s.Tags {
		if key, ok := strings.CutPrefix(key, ownTagPrefix); ok {
			m.Tags[key] = value
		}
	}
	return m
}
