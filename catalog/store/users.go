package store

import (
	"context"
	"crypto/rand"
	"crypto/subtle"

	"golang.org/x/crypto/argon2"

	"shoal/catalog/merge"
	"shoal/catalog/sqlerr"
)

// AdminName is the name of the first administrator.
const AdminName = "admin"

const maxConcurrentHashes = 4

// A User may log in.
type User struct {
	ID    merge.ID
	Name  string
	Admin bool
}

type userBody struct {
	Name     string
	Admin    bool
	Password passwordHash
}

// A passwordHash is Argon2id. It keeps its costs, so that they can rise.
type passwordHash struct {
	Passes, MemoryKiB uint32
	Salt, Hash        []byte
}

// unsetHash matches no password.
func unsetHash() passwordHash {
	return passwordHash{Passes: 2, MemoryKiB: 19 << 10, Salt: []byte(rand.Text())}
}

func (h passwordHash) of(password string) []byte {
	const threads, size = 1, 32
	return argon2.IDKey([]byte(password), h.Salt, h.Passes, h.MemoryKiB, threads, size)
}

func userKey(name string) merge.Key { return merge.Key{Kind: kindUser, Name: fold(name)} }

// User returns the user with the given name.
func (s *Snapshot) User(name string) (User, bool) {
	user, _, ok := s.user(name)
	return user, ok
}

func (s *Snapshot) user(name string) (User, passwordHash, bool) {
	v, ok := s.state.Get(userKey(name))
	if !ok {
		return User{}, unsetHash(), false
	}
	body := verified(decode[userBody](v))
	return User{v.ID, body.Name, body.Admin}, body.Password, true
}

// Authenticate returns the user whose name and password are given, if [Store.Admit] agrees.
// It takes tens of milliseconds by design, and as long for a user that does not exist.
func (s *Store) Authenticate(ctx context.Context, name, password string) (User, error) {
	select {
	case s.hashing <- struct{}{}:
		defer func() { <-s.hashing }()
	case <-ctx.Done():
		return User{}, sqlerr.From(ctx.Err())
	}
	user, hash, _ := s.Snapshot().user(name)
	if subtle.ConstantTimeCompare(hash.of(password), hash.Hash) != 1 {
		return User{}, sqlerr.New(sqlerr.InvalidCredentials, "the user name or password was refused")
	}
	return user, s.Admit(user)
}

// Admit returns an error unless this peer may serve user: a fenced one serves only administrators.
func (s *Store) Admit(user User) error {
	if user.Admin {
		return nil
	}
	return s.peers().Fenced()
}

// putAdmin returns the writes that create the first administrator, if there is none.
func (s *Snapshot) putAdmin(password string) ([]merge.Write, error) {
	hash := unsetHash()
	hash.Hash = hash.of(password)
	return createUser(userBody{AdminName, true, hash}, Keep)(s)
}

func createUser(u userBody, ifExists IfExists) plan {
	return func(now *Snapshot) ([]merge.Write, error) {
		if err := checkName("user", u.Name); err != nil {
			return nil, err
		}
		w, exists := now.target(userKey(u.Name))
		switch {
		case exists && ifExists == Keep:
			return nil, nil
		case exists && ifExists == Fail:
			return nil, sqlerr.New(sqlerr.DuplicateObject, "user %q already exists", u.Name)
		}
		return now.put(w, u)
	}
}
