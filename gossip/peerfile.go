package gossip

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/libp2p/go-libp2p/core/crypto"
)

const (
	peerFileName   = "peer.json"
	peerFileFormat = 1
)

// peerState is what a peer keeps across restarts.
type peerState struct {
	Format      int
	Name        string
	PrivateKey  []byte
	SecretCheck []byte // recognises the secret that MeshID was entered with
	MeshID      string
	Members     []Member
}

// A peerFile stores a peerState. With no folder it stores nothing.
type peerFile struct {
	dir     string
	written []byte
}

// load returns the stored state, or that of a new peer.
func (f *peerFile) load(c *Config) (peerState, error) {
	fresh := peerState{Format: peerFileFormat, Name: c.Name, SecretCheck: deriveKey(c.Secret, "secret check")}
	path, err := filepath.Join(f.dir, peerFileName), fs.ErrNotExist
	if f.dir != "" {
		f.written, err = os.ReadFile(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		key, _, err := crypto.GenerateEd25519Key(rand.Reader)
		if err != nil {
			return fresh, err
		}
		fresh.PrivateKey, err = crypto.MarshalPrivateKey(key)
		return fresh, err
	}
	if err != nil {
		return fresh, err
	}

	var stored peerState
	err = json.Unmarshal(f.written, &stored)
	switch {
	case stored.Format > peerFileFormat:
		err = fmt.Errorf("%s has format %d, from a newer Shoal; this one reads up to %d", path, stored.Format, peerFileFormat)
	case err != nil:
		err = fmt.Errorf("%s is damaged: %w", path, err)
	case !hmac.Equal(stored.SecretCheck, fresh.SecretCheck):
		err = fmt.Errorf("%w: it is not the one that %s was set up with", ErrSecretRefused, f.dir)
	case c.MeshID != "" && c.MeshID != stored.MeshID:
		err = fmt.Errorf("%w: %s is of mesh %s, the catalog of mesh %s", ErrOtherMesh, path, stored.MeshID, c.MeshID)
	}
	return stored, err
}

// save replaces the file atomically, unless it already holds state.
func (f *peerFile) save(state peerState) error {
	data, err := json.MarshalIndent(state, "", "  ")
	if err != nil || f.dir == "" || bytes.Equal(data, f.written) {
		return err
	}
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(f.dir, peerFileName)
	next, err := os.OpenFile(path+".next", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = next.Write(data)
	if err := errors.Join(err, next.Sync(), next.Close()); err != nil {
		return err
	}
	if err := os.Rename(next.Name(), path); err != nil {
		return err
	}
	f.written = data
	return nil
}
