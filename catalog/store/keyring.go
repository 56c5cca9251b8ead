package store

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"shoal/catalog/merge"
	"shoal/catalog/sqlerr"
)

// ErrWrongSecret means that the keyring was wrapped by another cluster secret.
var ErrWrongSecret = errors.New("the cluster secret was refused: it is not the one that this catalog was made with")

// The uses of a key. They are stored.
const (
	useSigning = "signing"
	useSealing = "sealing"
)

const keySize = 32

// A Key is 32 random bytes that all peers share. Whatever it signs names it by ID.
type Key struct {
	ID     string
	Secret []byte
}

// meshBody is the mesh record. Its object's id is the mesh id.
type meshBody struct {
	Keys    map[string]wrappedKey // by id
	Current map[string]string     // the id of the key for each use
}

type wrappedKey struct {
	Use     string
	Wrapped []byte
}

// sealed is a ciphertext that names its key.
type sealed struct {
	KeyID      string
	Ciphertext []byte
}

// A keyring is the mesh record, unwrapped.
type keyring struct {
	wrapping []byte    // derived from the cluster secret
	backup   BackupKey // likewise
	meshID   string
	keys     map[keyName][]byte
	current  map[string]string
}

type keyName struct{ use, id string }

func newKeyring(secret string) keyring {
	return keyring{wrapping: deriveKey(secret, "keyring"), backup: NewBackupKey(secret), keys: map[keyName][]byte{}}
}

func deriveKey(secret, use string) []byte {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "shoal "+use, keySize)
	if err != nil {
		panic(err) // only an oversized key fails
	}
	return key
}

// Found mints the mesh id, the keyring and, unless adminPassword is empty, the
// first administrator. It keeps those that exist, and returns the mesh id.
// Only the founder of a mesh calls it, and embedded mode, which is a mesh of one.
func (s *Store) Found(adminPassword string) (meshID string, err error) {
	_, err = s.commitHere(func(now *Snapshot) (writes []merge.Write, err error) {
		if w, exists := now.target(merge.Key{Kind: kindMesh}); !exists {
			if writes, err = now.put(w, now.keyring.mint()); err != nil {
				return nil, err
			}
		}
		if adminPassword == "" {
			return writes, nil
		}
		admin, err := now.putAdmin(adminPassword)
		return append(writes, admin...), err
	})
	return s.Snapshot().MeshID(), err
}

// MeshID returns the id of the mesh, or "" before this peer has founded or heard of one.
func (s *Snapshot) MeshID() string { return s.keyring.meshID }

// SigningKey returns the key to sign new tokens with. There is one once there is a mesh id.
func (s *Snapshot) SigningKey() (Key, bool) { return s.VerifyingKey(s.keyring.current[useSigning]) }

// VerifyingKey returns the signing key that a token names.
func (s *Snapshot) VerifyingKey(id string) (Key, bool) {
	secret, ok := s.keyring.keys[keyName{useSigning, id}]
	return Key{id, slices.Clone(secret)}, ok
}

func (k keyring) mint() meshBody {
	body := meshBody{Keys: map[string]wrappedKey{}, Current: map[string]string{}}
	for _, use := range []string{useSigning, useSealing} {
		id, key := string(newID()), make([]byte, keySize)
		rand.Read(key)
		body.Keys[id] = wrappedKey{use, newCipher(k.wrapping).Seal(nil, nil, key, []byte(use+id))}
		body.Current[use] = id
	}
	return body
}

// with returns k plus the keys in a version of the mesh record.
func (k keyring) with(v merge.Version) (keyring, error) {
	body, err := decode[meshBody](v)
	if err != nil {
		return k, err
	}
	if k.meshID != "" && k.meshID != string(v.ID) {
		return k, fmt.Errorf("the catalog of mesh %s cannot merge with that of mesh %s", k.meshID, v.ID)
	}
	k.meshID, k.current, k.keys = string(v.ID), body.Current, maps.Clone(k.keys)
	for id, key := range body.Keys {
		secret, err := newCipher(k.wrapping).Open(nil, nil, key.Wrapped, []byte(key.Use+id))
		if err != nil {
			return k, ErrWrongSecret
		}
		k.keys[keyName{key.Use, id}] = secret
	}
	return k, nil
}

// seal encrypts plain so that it opens only as part of the given object.
func (k keyring) seal(plain []byte, owner merge.ID) (sealed, error) {
	id := k.current[useSealing]
	key, ok := k.keys[keyName{useSealing, id}]
	if !ok {
		return sealed{}, sqlerr.New(sqlerr.PeerLost, "this peer has not yet received the catalog from its mesh")
	}
	return sealed{id, newCipher(key).Seal(nil, nil, plain, []byte(owner))}, nil
}

func (k keyring) open(s sealed, owner merge.ID) ([]byte, error) {
	key, ok := k.keys[keyName{useSealing, s.KeyID}]
	if !ok || len(key) != keySize {
		return nil, fmt.Errorf("key %s is not in the keyring", s.KeyID)
	}
	return newCipher(key).Open(nil, nil, s.Ciphertext, []byte(owner))
}

// newCipher returns AES-256-GCM with random nonces. The key has keySize bytes.
func newCipher(key []byte) cipher.AEAD {
	block, err := aes.NewCipher(key)
	if err != nil {
		panic(err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err)
	}
	return aead
}
