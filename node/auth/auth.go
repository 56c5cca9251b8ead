// Package auth proves who a client is, and who a peer is, with the keys that a mesh shares.
//
// What one peer signs, any peer can verify. Start at [Signer] and [NewAuthority].
package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/golang-jwt/jwt/v5"

	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
)

// A Purpose keeps one kind of token from passing for another. It also names the kind in errors.
type Purpose string

// A Signer makes and checks tokens: JSON web tokens that name their key, user, purpose and expiry.
type Signer struct{ Store *store.Store }

type claims struct {
	jwt.RegisteredClaims
	UserID  string `json:"uid"` // a user made later under the same name inherits nothing
	Payload []byte `json:"dat"`
}

// Sign returns a token that carries payload, which its holder can read but not change.
func (s Signer) Sign(purpose Purpose, user store.User, life time.Duration, payload any) (string, error) {
	key, ok := s.Store.Snapshot().SigningKey()
	if !ok {
		return "", errors.New("this peer has no keyring yet")
	}
	encoded, err := cbor.Marshal(payload)
	if err != nil {
		return "", err
	}
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		jwt.RegisteredClaims{Subject: user.Name, Audience: []string{string(purpose)}, ExpiresAt: jwt.NewNumericDate(time.Now().Add(life))},
		string(user.ID), encoded,
	})
	token.Header["kid"] = key.ID
	return token.SignedString(key.Secret)
}

// Verify decodes a token's payload and returns its user, or fails with [sqlerr.InvalidCredentials] or [sqlerr.Fenced].
func (s Signer) Verify(purpose Purpose, token string, payload any) (store.User, error) {
	g, err := check(s.Store.Snapshot(), purpose, token)
	if err != nil {
		return store.User{}, err
	}
	return g.redeem(s.Store, payload)
}

// A grant is what a sound token says.
type grant struct {
	user    store.User
	expires time.Time
	payload []byte
}

func check(now *store.Snapshot, purpose Purpose, token string) (grant, error) {
	namedKey := func(t *jwt.Token) (any, error) {
		id, _ := t.Header["kid"].(string)
		if key, ok := now.VerifyingKey(id); ok {
			return key.Secret, nil
		}
		return nil, errors.New("unknown key")
	}
	var c claims
	_, err := jwt.ParseWithClaims(token, &c, namedKey,
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithAudience(string(purpose)), jwt.WithExpirationRequired())
	user, exists := now.User(c.Subject)
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return grant{}, sqlerr.New(sqlerr.InvalidCredentials, "the %s has expired", purpose)
	case err != nil || !exists || string(user.ID) != c.UserID:
		return grant{}, sqlerr.New(sqlerr.InvalidCredentials, "the %s is not valid in this mesh", purpose)
	}
	return grant{user, c.ExpiresAt.Time, c.Payload}, nil
}

func (g grant) redeem(users *store.Store, payload any) (store.User, error) {
	if err := users.Admit(g.user); err != nil {
		return store.User{}, err
	}
	decoding, err := cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return store.User{}, err
	}
	return g.user, decoding.Unmarshal(g.payload, payload)
}

// Credential returns what follows a scheme, such as Basic or Bearer, in one of a request's authorization headers.
func Credential(headers []string, scheme string) (string, bool) {
	for _, header := range headers {
		if name, credential, _ := strings.Cut(header, " "); strings.EqualFold(name, scheme) {
			return strings.TrimSpace(credential), true
		}
	}
	return "", false
}

// Basic returns the user whose name and password are in a Basic credential, padded or not.
func Basic(ctx context.Context, users *store.Store, credential string) (store.User, error) {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(credential, "="))
	name, password, ok := strings.Cut(string(decoded), ":")
	if err != nil || !ok {
		return store.User{}, sqlerr.New(sqlerr.InvalidCredentials, "the login is not a user name and a password in base64")
	}
	return users.Authenticate(ctx, name, password)
}
