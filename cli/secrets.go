package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"shoal/gossip"
)

// secret returns what is in a file if one is named, and otherwise SHOAL_<NAME>, which may be empty.
func (p Process) secret(name, file string) (string, error) {
	if file == "" {
		return p.Getenv(variable(name)), nil
	}
	text, err := decoded(os.ReadFile(file))
	secret := strings.TrimSpace(string(text))
	if err == nil && secret == "" {
		err = fmt.Errorf("%s is empty", file)
	}
	return secret, err
}

// keptSecret falls back on the file of the secret's name in the data folder, and fills that from generate if it is missing.
func (p Process) keptSecret(name, file, dataDir string, generate func() (string, error)) (string, error) {
	if secret, err := p.secret(name, file); secret != "" || err != nil {
		return secret, err
	}
	path := filepath.Join(dataDir, name)
	if secret, err := p.secret(name, path); !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	secret, err := generate()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", err
	}
	kept, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(kept, secret)
	if err := errors.Join(err, kept.Sync(), kept.Close()); err != nil {
		return "", err
	}
	fmt.Fprintf(p.Log, "%s is not set, so one was generated into %s\n", variable(name), path)
	return secret, nil
}

// clusterSecret generates one only for a new mesh.
func (p Process) clusterSecret(e engineFlags, joining bool) (string, error) {
	secret, err := p.keptSecret("secret", e.secretFile, e.dataDir, func() (string, error) {
		if _, err := os.Stat(filepath.Join(e.dataDir, "catalog.db")); err == nil || joining {
			return "", misused("the mesh's cluster secret is needed: set SHOAL_SECRET or --secret-file")
		}
		return gossip.NewSecret(), nil
	})
	if err != nil {
		return "", err
	}
	return secret, gossip.CheckSecret(secret)
}

func newPassword() (string, error) { return strings.ToLower(rand.Text()), nil }
