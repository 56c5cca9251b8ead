package auth

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/merge"
	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
	"shoal/catalog/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newMesh() (Signer, store.User) {
	s := must(store.Open(store.Config{}))
	must(s.Found("pass:word"))
	admin, _ := s.Snapshot().User(store.AdminName)
	return Signer{s}, admin
}

// cutOff is the mesh of a peer that is fenced.
type cutOff struct{ store.Mesh }

func (cutOff) Fenced() error { return sqlerr.New(sqlerr.Fenced, "fenced") }

func TestFencedPeerServesOnlyAdministrators(t *testing.T) {
	signer, admin := newMesh()
	s := signer.Store
	storetest.AddUser(t, s, "ann")
	user := must(s.Authenticate(t.Context(), "ann", "pass:word"))

	must(0, s.Replicate(cutOff{}))
	for _, u := range []store.User{admin, user} {
		_, loginErr := s.Authenticate(t.Context(), u.Name, "pass:word")
		_, tokenErr := signer.Verify("login", must(signer.Sign("login", u, time.Hour, "")), new(string))
		for _, err := range []error{loginErr, tokenErr} {
			if u == admin && err != nil || u == user && !sqlerr.Is(err, sqlerr.Fenced) {
				t.Errorf("%s got %v", u.Name, err)
			}
		}
	}
}

func TestTokens(t *testing.T) {
	signer, admin := newMesh()
	other, otherAdmin := newMesh()
	good, payload := must(signer.Sign("ticket", admin, time.Hour, "a\xffb")), ""
	if user, err := signer.Verify("ticket", good, &payload); err != nil || user != admin || payload != "a\xffb" {
		t.Fatalf("got %v, %q, %v", user, payload, err)
	}
	parts, forged := strings.Split(good, "."), strings.Split(must(signer.Sign("ticket", admin, time.Hour, "c")), ".")
	for name, token := range map[string]string{
		"expired":       must(signer.Sign("ticket", admin, -time.Minute, "")),
		"other purpose": must(signer.Sign("login", admin, time.Hour, "")),
		"other mesh":    must(other.Sign("ticket", otherAdmin, time.Hour, "")),
		"earlier user":  must(signer.Sign("ticket", otherAdmin, time.Hour, "")),
		"altered":       parts[0] + "." + forged[1] + "." + parts[2],
		"unsigned":      base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".",
		"empty":         "",
	} {
		_, err := signer.Verify("ticket", token, &payload)
		if !sqlerr.Is(err, sqlerr.InvalidCredentials) || strings.Contains(err.Error(), "expired") != (name == "expired") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBasic(t *testing.T) {
	signer, admin := newMesh()
	for header, accepted := range map[string]bool{
		"Basic " + base64.StdEncoding.EncodeToString([]byte("admin:pass:word")):    true,
		"basic " + base64.RawStdEncoding.EncodeToString([]byte("admin:pass:word")): true,
		"Basic " + base64.StdEncoding.EncodeToString([]byte("admin:pass")):         false,
		"Basic !": false,
	} {
		credential, _ := Credential([]string{"Bearer x", header}, "Basic")
		if user, err := Basic(t.Context(), signer.Store, credential); (user == admin) != accepted || (err == nil) != accepted {
			t.Errorf("%s: got %v, %v", header, user, err)
		}
	}
}

func TestPeersDeriveOneAuthority(t *testing.T) {
	key := store.Key{ID: "k", Secret: bytes.Repeat([]byte{7}, 32)}
	here, there := must(NewAuthority(key)), must(NewAuthority(key))
	if !bytes.Equal(here.PEM(), there.PEM()) {
		t.Error("the certificates differ")
	}
	verify := func(issuer *Authority, name string) error {
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(here.PEM())
		leaf := must(x509.ParseCertificate(must(issuer.Issue("peer.test", "::1")).Certificate[0]))
		_, err := leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: name})
		return err
	}
	if verify(there, "peer.test") != nil || verify(there, "::1") != nil {
		t.Error("another peer's certificate is refused")
	}
	if verify(there, "other.test") == nil || verify(must(NewAuthority(store.Key{ID: "k", Secret: make([]byte, 32)})), "peer.test") == nil {
		t.Error("a wrong certificate is accepted")
	}
}

func TestARememberedTokenEndsLikeAnyOther(t *testing.T) {
	signer, _ := newMesh()
	s, payload := signer.Store, ""
	storetest.AddUser(t, s, "ann")
	ann, _ := s.Snapshot().User("ann")
	verifier := Verifier{Store: s, Purpose: "login"}
	remembered := func(t *testing.T) string {
		token := must(signer.Sign("login", ann, time.Hour, "p"))
		for range 2 {
			if user, err := verifier.Verify(token, &payload); err != nil || user != ann || payload != "p" {
				t.Fatalf("got %v, %q, %v", user, payload, err)
			}
		}
		return token
	}
	refused := func(t *testing.T, token string, code sqlerr.Code) {
		t.Helper()
		if _, err := verifier.Verify(token, &payload); !sqlerr.Is(err, code) {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	synctest.Test(t, func(t *testing.T) {
		token := remembered(t)
		time.Sleep(time.Hour)
		refused(t, token, sqlerr.InvalidCredentials)
	})

	token := remembered(t)
	must(0, s.Replicate(cutOff{}))
	refused(t, token, sqlerr.Fenced)
	drop := merge.Change{Origin: "ann", Seq: 2, Seen: merge.Vector{"ann": 1}, Writes: []merge.Write{{ID: "ann", Key: merge.Key{Kind: "user", Name: "ann"}, Drop: true}}}
	must(0, s.Receive([][]byte{must(cbor.Marshal(drop))}))
	refused(t, token, sqlerr.InvalidCredentials)
}
