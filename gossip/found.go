package gossip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	firstRetry, lastRetry = 5 * time.Millisecond, 250 * time.Millisecond
	firstReport           = time.Second
	reportInterval        = 10 * time.Second
)

var errNoFounder = errors.New("the peers to join are all new, and their --join lists differ; give them the same list, or start one with none")

// findMesh returns the id of the mesh that a new peer is to enter, founding it if that falls to this peer.
func (m *Mesh) findMesh(ctx context.Context) (string, error) {
	report := time.Now().Add(firstReport)
	var obstacle error
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		answers := m.greetAll(ctx, m.config.Join, false)
		if id, err := m.existingMesh(ctx, answers); id != "" || err != nil {
			return id, err
		}
		circle := circleOf(m.config.Name, answers)
		m.mu.Lock()
		m.circle = circle
		m.mu.Unlock()
		if founder(circle, m.Self(), answers) {
			return m.found()
		}

		if obstacle == nil || ctx.Err() == nil {
			obstacle = cmp.Or(failures(answers), errNoFounder)
		}
		if time.Now().After(report) {
			m.config.Logger.Warn("waiting to join a mesh", "reason", obstacle)
			report = time.Now().Add(reportInterval)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return "", fmt.Errorf("gave up joining (%w): %w", ctx.Err(), obstacle)
		}
	}
}

func (m *Mesh) found() (string, error) {
	id, err := m.config.Found()
	if err != nil {
		return "", fmt.Errorf("cannot found a mesh: %w", err)
	}
	m.config.Logger.Info("founded a mesh", "mesh", id)
	return id, nil
}

// existingMesh returns the one mesh that the answers come from, if any, or why this peer must not go on.
func (m *Mesh) existingMesh(ctx context.Context, answers []answer) (id string, err error) {
	for _, a := range answers {
		if a.err != nil {
			continue
		}
		if err := m.checkName(ctx, a); err != nil {
			return "", err
		}
		switch {
		case a.MeshID == "":
		case m.config.MeshID != "" && a.MeshID != m.config.MeshID:
			return "", fmt.Errorf("peer at %s: %w", a.addr, errOtherMesh(a.MeshID, m.config.MeshID))
		case id != "" && a.MeshID != id:
			return "", fmt.Errorf("%w: the peers to join are in meshes %s and %s", ErrOtherMesh, id, a.MeshID)
		default:
			id = a.MeshID
		}
	}
	if id != "" {
		return id, nil
	}
	return "", cmp.Or(firstFailure(answers, ErrSecretRefused), firstFailure(answers, ErrIncompatible))
}

// circleOf returns the sorted names of a peer and all on its join list, or nil if one has not answered.
func circleOf(self string, answers []answer) []string {
	circle := []string{self}
	for _, a := range answers {
		if a.err != nil {
			return nil
		}
		circle = append(circle, a.From.Name)
	}
	slices.Sort(circle)
	return slices.Compact(circle)
}

// founder reports whether self is to found the mesh: it comes first in its
// circle, and everyone else in that circle reports the same circle. So a peer
// never founds while one on its list could, or could be down with a mesh on disk.
func founder(circle []string, self Member, answers []answer) bool {
	disagrees := func(a answer) bool { return a.From.ID != self.ID && !slices.Equal(a.Circle, circle) }
	return circle != nil && circle[0] == self.Name && !slices.ContainsFunc(answers, disagrees)
}

func failures(answers []answer) error {
	errs := make([]error, len(answers))
	for i, a := range answers {
		errs[i] = a.err
	}
	return errors.Join(errs...)
}

func firstFailure(answers []answer, kind error) error {
	for _, a := range answers {
		if errors.Is(a.err, kind) {
			return a.err
		}
	}
	return nil
}
