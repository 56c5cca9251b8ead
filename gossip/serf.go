package gossip

import (
	"fmt"
	"log/slog"
	"maps"
	"time"

	"github.com/hashicorp/memberlist"
	"github.com/hashicorp/serf/serf"
)

const reconnectInterval = 2 * time.Second

// serfConfig returns all of Serf's settings but those of the network.
func serfConfig(self Member, log *slog.Logger) *serf.Config {
	logger := slog.NewLogLogger(log.Handler(), slog.LevelDebug)

	list := memberlist.DefaultLANConfig()
	list.ProbeInterval, list.ProbeTimeout = 300*time.Millisecond, 150*time.Millisecond
	list.GossipInterval, list.PushPullInterval = 50*time.Millisecond, 5*time.Second
	list.TCPTimeout = greetTimeout
	list.DeadNodeReclaimTime = time.Nanosecond // a dead peer may come back at another address
	list.Logger = logger

	config := serf.DefaultConfig()
	config.NodeName, config.Tags, config.MemberlistConfig = self.Name, serfTags(self), list
	config.Logger, config.LogOutput = logger, nil
	config.ReconnectInterval = reconnectInterval
	config.BroadcastTimeout, config.LeavePropagateDelay = 500*time.Millisecond, 0
	config.EnableNameConflictResolution = false // it may shut down either peer; checkName refuses the newcomer
	config.DisableCoordinates = true
	return config
}

// startSerf begins to gossip. The key depends on the mesh id, so that two
// meshes with one secret cannot even read each other.
func (m *Mesh) startSerf() (err error) {
	config, events := serfConfig(m.Self(), m.config.Logger), make(chan serf.Event, 64)
	config.EventCh = events
	list := config.MemberlistConfig
	list.BindAddr, list.BindPort = m.endpoints.bindIP.String(), m.config.Port+GossipOffset
	list.AdvertiseAddr, list.AdvertisePort = m.endpoints.advertisedIP.String(), m.endpoints.advertised.port+GossipOffset
	list.SecretKey = deriveKey(m.config.Secret, "gossip "+m.ID())
	if m.serf, err = serf.Create(config); err != nil {
		return fmt.Errorf("cannot listen for gossip on port %d: %w", list.BindPort, err)
	}
	m.running.Go(func() { m.follow(events) })
	go m.publishTags() // not awaited by Close: Serf may hold it for BroadcastTimeout
	close(m.entered)
	return nil
}

// follow keeps the roster up with Serf.
func (m *Mesh) follow(events <-chan serf.Event) {
	for {
		select {
		case event := <-events:
			if event, ok := event.(serf.MemberEvent); ok && event.Type != serf.EventMemberReap {
				for _, member := range event.Members {
					m.observe(fromSerf(member))
				}
			}
		case <-m.ctx.Done():
			return
		}
	}
}

func (m *Mesh) observe(member Member) {
	if member.Name == m.config.Name || member.ID == m.Self().ID { // itself, perhaps under a former name
		return
	}
	m.learn(func(r roster) { r.observe(member) })
}

// learn edits the roster, and publishes, logs and stores what is news.
func (m *Mesh) learn(edit func(roster)) {
	var moved []Member
	m.mu.Lock()
	before, retagged, lasting := maps.Clone(m.roster), false, false
	edit(m.roster)
	for name, now := range m.roster {
		if was := before[name]; was.State != now.State || was.Run != now.Run {
			moved = append(moved, now)
			// A restart forgets who was alive, and waiting for the disk would hold Serf up when it is busiest.
			lasting = lasting || was.Run != now.Run || finality(was.State) != finality(now.State)
		} else if !maps.Equal(was.Tags, now.Tags) {
			retagged = true
		}
	}
	m.mu.Unlock()
	if retagged || len(moved) > 0 {
		m.update(func() {})
	}
	for _, member := range moved {
		if member.State != Failed || before[member.Name].State == Alive { // one only heard of is Failed until Serf sees it
			m.config.Logger.Info("membership changed", "peer", member.Name, "address", member.Addr, "state", member.State)
		}
	}
	if lasting {
		m.saveOrLog()
	}
}
