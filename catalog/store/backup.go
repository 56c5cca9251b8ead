package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/pem"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/merge"
	"shoal/catalog/sqlerr"
)

// MaxBackupSize is the most bytes in a backup.
const MaxBackupSize = 256 << 20

// A backup is one PEM block, whose content is a [backup], sealed, in CBOR.
const (
	backupType   = "SHOAL CATALOG"
	backupFormat = "1"

	formatHeader = "Format"
	keyHeader    = "Key" // tells a wrong secret from a damaged file
)

// A backup holds objects as they are stored, with the keys that open their sealed parts.
// So it loses nothing that a newer release wrote. It has no key that signs.
type backup struct {
	SealingKeys map[string][]byte // by id
	Objects     []merge.Write     // parents first
}

// A BackupKey opens the backups of the meshes that have one cluster secret, and nothing else.
type BackupKey [keySize]byte

// NewBackupKey derives the key from a cluster secret.
func NewBackupKey(secret string) BackupKey { return BackupKey(deriveKey(secret, "backup")) }

func (k BackupKey) name() string {
	sum := sha256.Sum256(k[:])
	return hex.EncodeToString(sum[:8])
}

// Export returns a backup of all that is visible, as text that the cluster secret seals.
func (s *Snapshot) Export() ([]byte, error) {
	b := backup{SealingKeys: map[string][]byte{}}
	for name, key := range s.keyring.keys {
		if name.use == useSealing {
			b.SealingKeys[name.id] = key
		}
	}
	for v := range s.state.All() {
		if v.Key.Kind != kindMesh {
			b.Objects = append(b.Objects, v.Write)
		}
	}
	plain, err := cbor.Marshal(b)
	if err != nil {
		return nil, err
	}
	key := s.keyring.backup
	text := pem.EncodeToMemory(&pem.Block{
		Type: backupType, Headers: map[string]string{formatHeader: backupFormat, keyHeader: key.name()},
		Bytes: newCipher(key[:]).Seal(nil, nil, plain, nil),
	})
	return text, CheckBackupSize(len(text))
}

// CheckBackupSize returns an error if size is over [MaxBackupSize].
func CheckBackupSize(size int) error {
	if size > MaxBackupSize {
		return sqlerr.New(sqlerr.LimitExceeded, "the backup is over the limit of %d bytes", MaxBackupSize)
	}
	return nil
}

// openBackup uses whichever of keys sealed text.
func openBackup(text []byte, keys ...BackupKey) (b backup, err error) {
	block, _ := pem.Decode(text)
	if block == nil || block.Type != backupType {
		return b, sqlerr.New(sqlerr.InvalidArgument, "this is not a whole backup from `shoal catalog export`")
	}
	if format := block.Headers[formatHeader]; format != backupFormat {
		return b, sqlerr.New(sqlerr.NotSupported, "the backup has format %q, and this release reads format %s", format, backupFormat)
	}
	i := slices.IndexFunc(keys, func(k BackupKey) bool { return k.name() == block.Headers[keyHeader] })
	if i < 0 {
		return b, sqlerr.New(sqlerr.InvalidArgument, "the backup is sealed with another cluster secret").
			WithHint("give the secret of the mesh that made it in SHOAL_BACKUP_SECRET or --backup-secret-file")
	}
	decoding, err := cbor.DecOptions{MaxArrayElements: MaxBackupSize}.DecMode()
	if err != nil {
		return b, err
	}
	plain, err := newCipher(keys[i][:]).Open(nil, nil, block.Bytes, nil)
	if err == nil {
		err = decoding.Unmarshal(plain, &b)
	}
	if err != nil {
		return b, sqlerr.New(sqlerr.CorruptData, "the backup is damaged: %v", err)
	}
	return b, nil
}
