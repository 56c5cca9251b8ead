package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
)

func TestCatalogSurvivesRestartSealed(t *testing.T) {
	dir := t.TempDir()
	s := founded(t, dir)
	_, err := s.Found("admin's password")
	check(t, err)
	changed(t, true)(s.AlterCatalog(t.Context(), "lake", map[string]string{"password": "source's password"}, nil))
	before := s.Snapshot()
	check(t, s.Close())

	data, err := os.ReadFile(filepath.Join(dir, fileName))
	check(t, err)
	key, _ := before.SigningKey()
	for _, clear := range []string{"'s password", secret, string(key.Secret)} {
		if bytes.Contains(data, []byte(clear)) {
			t.Errorf("%q is on disk in the clear", clear)
		}
	}
	if _, err := Open(Config{Dir: dir, Secret: "another " + secret}); !errors.Is(err, ErrWrongSecret) {
		t.Errorf("Open with another secret = %v", err)
	}

	after := open(t, dir).Snapshot()
	if after.Digest() != before.Digest() || !reflect.DeepEqual(after.Catalogs(), before.Catalogs()) || !reflect.DeepEqual(after.Views("lake"), before.Views("lake")) {
		t.Errorf("reopened as %+v, %+v", after.Catalogs(), after.Views("lake"))
	}
	if _, err := Open(Config{Dir: dir, Secret: secret}); !errors.Is(err, ErrInUse) {
		t.Errorf("a second Open = %v", err)
	}
}

func TestUnreadableFileIsNamed(t *testing.T) {
	rewrite := func(edit func([]byte) []byte) func(string) {
		return func(path string) {
			data, err := os.ReadFile(path)
			check(t, err)
			check(t, os.WriteFile(path, edit(data), 0o600))
		}
	}
	for want, spoil := range map[string]func(path string){
		"newer Shoal": func(path string) {
			db, err := bbolt.Open(path, 0o600, nil)
			check(t, err)
			check(t, db.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte("2")) }))
			check(t, db.Close())
		},
		"checksum": rewrite(func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("SELECT 1"), []byte("SELECT 2")) }),
		"invalid":  rewrite(func(data []byte) []byte { return bytes.Repeat([]byte("?"), len(data)) }),
		"damaged":  rewrite(func(data []byte) []byte { return data[:2*os.Getpagesize()] }),
	} {
		dir := t.TempDir()
		check(t, founded(t, dir).Close())
		path := filepath.Join(dir, fileName)
		spoil(path)
		if _, err := Open(Config{Dir: dir, Secret: secret}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("Open = %v; want %q", err, want)
		}
	}
}

// Every later release must open testdata/format1, so it is never rewritten.
func TestFormat1Opens(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	s := open(t, dir)
	c, _ := s.Snapshot().Catalog("lake")
	v, _ := s.Snapshot().View("lake", "main", "v")
	if c.Connector != "files" || c.Properties["location"] != "/a" || v.SQL != "SELECT 1" || v.DefaultCatalog != "memory" {
		t.Errorf("opened as %+v, %+v", c, v)
	}
	_, err := s.Authenticate(t.Context(), AdminName, "password")
	check(t, err)
}
