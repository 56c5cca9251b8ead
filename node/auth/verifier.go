package auth

import (
	"sync"
	"time"

	"shoal/catalog/store"
)

// mostRememberedBytes bounds the tokens that a verifier keeps.
const mostRememberedBytes = 1 << 20

// A Verifier is for tokens that come with every call. It checks each once
// for each version of the catalog, since any change may revoke it.
type Verifier struct {
	Store   *store.Store
	Purpose Purpose

	mu      sync.Mutex
	version *store.Snapshot
	grants  map[string]grant
	bytes   int
}

// Verify is like [Signer.Verify].
func (v *Verifier) Verify(token string, payload any) (_ store.User, err error) {
	now := v.Store.Snapshot()
	g := v.recall(now, token)
	if !time.Now().Before(g.expires) {
		if g, err = check(now, v.Purpose, token); err != nil {
			return store.User{}, err
		}
		v.remember(now, token, g)
	}
	return g.redeem(v.Store, payload)
}

// recall returns a grant that has expired if it knows none.
func (v *Verifier) recall(now *store.Snapshot, token string) grant {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.version != now {
		return grant{}
	}
	return v.grants[token]
}

func (v *Verifier) remember(now *store.Snapshot, token string, g grant) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.bytes += len(token); v.version != now || v.bytes > mostRememberedBytes {
		v.version, v.grants, v.bytes = now, map[string]grant{}, len(token)
	}
	v.grants[token] = g
}
