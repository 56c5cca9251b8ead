package session

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/fxamacker/cbor/v2"
	"github.com/zeebo/xxh3"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/coordinator"
	"shoal/node/system"
)

// HoldBack is how many bytes of a result are held back before its first row, so that its work can be done again.
const HoldBack = 64 << 20

// Failover reports whether the statement's session wants it to outlive a peer.
func (s *Statement) Failover() bool { return s.job.settings.failover }

// Local reports whether the statement reads rows that only this peer has, so that it would mean something else on another.
func (s *Statement) Local() bool { return s.plan != nil && scansAny(s.plan, hasLocalRows) }

// Whole reports whether all of the result has been made. It is for the sink of [Statement.Run] to call.
func (s *Statement) Whole() bool { return s.job.whole }

// Inputs returns a hash of the splits that the statement would read from tables that pin their versions.
func (s *Statement) Inputs(ctx context.Context) (hash uint64, err error) {
	defer sqlerr.Recover(&err)
	if s.plan == nil {
		return 0, nil
	}
	for _, scan := range s.plan.Scans() {
		if _, pinned := scan.Table.(connector.Pinned); !pinned {
			continue
		}
		splits, err := scan.Table.Splits(ctx, &scan.Request)
		if err != nil {
			return 0, err
		}
		for _, split := range splits {
			hash += xxh3.Hash(split.Data)
		}
	}
	return hash, nil
}

// hasLocalRows leaves out the system's tables, which tell of the mesh whichever peer is asked.
func hasLocalRows(t connector.Table) bool {
	_, local := t.(connector.Local)
	return local && !system.IsTable(t)
}

// refuseAwayFromHome keeps a session that has turned to another peer from taking that peer's memory tables for its own.
func (j *job) refuseAwayFromHome() error {
	if home := j.request.State.Home; home.Name != "" && home != j.Coordinator.Peers()[0] {
		return sqlerr.New(sqlerr.SessionLost, "the session's memory tables are those of peer %s, which it has left or which has restarted", home.Name).
			WithHint("connect again")
	}
	return nil
}

// protect asks for the failover that the session wants, if there is a peer to give it.
func (j *job) protect(query *coordinator.Query) error {
	query.Options.Failover = j.settings.failover
	if !j.settings.failover || len(j.Coordinator.Peers()) == 1 {
		return nil
	}
	query.Options.HoldBack = HoldBack
	if !query.Plan.IsSpread() {
		return nil // it leaves no work to adopt
	}
	if query.Options.Analyze {
		return nil // the measurements would be short, and of another peer's plan
	}
	basis, err := digest(j.request, j.names.Snapshot.Digest())
	query.Basis = hex.EncodeToString(basis[:])
	return err
}

// digest returns a hash of values that is the same on every peer.
func digest(values ...any) (sum [sha256.Size]byte, err error) {
	encoding, err := cbor.CoreDetEncOptions().EncMode()
	if err != nil {
		return sum, err
	}
	encoded, err := encoding.Marshal(values)
	return sha256.Sum256(encoded), err
}
