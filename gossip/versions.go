package gossip

import (
	"slices"

	"shoal/gossip/transport"
)

// ProtocolVersion is the version of all that peers say to each other.
const ProtocolVersion = 1

// oldestProtocol is the oldest version that this peer still understands. It must
// be no newer than the ProtocolVersion of the release before.
const oldestProtocol = 1

// Versions is the range of versions of the peer protocol that a release speaks.
type Versions = transport.Versions

func (m Member) speaks(version int) bool {
	return m.Protocol.Oldest <= version && version <= m.Protocol.Newest
}

// teamOf returns the names of the running members that self works with. Every two
// peers of a query must understand each other, so it is not enough that each understands
// self. Those who speak the commonest version form a team, and the rest likewise;
// every peer reckons the same teams.
func teamOf(self Member, running []Member) map[string]bool {
	for {
		version := commonestVersion(running)
		if self.speaks(version) {
			team := map[string]bool{}
			for _, m := range running {
				team[m.Name] = m.speaks(version)
			}
			return team
		}
		running = slices.DeleteFunc(running, func(m Member) bool { return m.speaks(version) })
	}
}

// commonestVersion prefers the newer of two that as many members speak.
func commonestVersion(members []Member) (commonest int) {
	speakers := map[int]int{}
	for _, m := range members {
		for version := m.Protocol.Oldest; version <= m.Protocol.Newest; version++ {
			speakers[version]++
			if lead := speakers[version] - speakers[commonest]; lead > 0 || lead == 0 && version > commonest {
				commonest = version
			}
		}
	}
	return commonest
}

func (m *Mesh) warnOfIncompatible(before, now *View) {
	for _, member := range now.Members {
		if was, _ := before.Member(member.Name); member.State == Incompatible && was.State != Incompatible {
			m.config.Logger.Warn("the mesh's releases are too far apart, so this peer shares no work with another; upgrade the oldest",
				"peer", member.Name, "its_version", member.Version, "this_version", m.config.Version)
		}
	}
}
