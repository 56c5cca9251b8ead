package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"

	"shoal/catalog/merge"
)

// FormatVersion is the version of the catalog's file.
const FormatVersion = 1

const (
	fileName    = "catalog.db"
	lockTimeout = 200 * time.Millisecond

	metaBucket    = "meta"
	formatKey     = "format"
	originKey     = "origin"
	changesBucket = "changes" // big-endian position → CRC-32 of a change, then the change
)

// ErrInUse means that another process has the data folder open.
var ErrInUse = errors.New("the data folder is in use by another process")

// A file is the change log on disk.
type file struct {
	db     *bbolt.DB
	origin merge.Origin // kept from run to run until the catalog is first replicated
}

// openFile returns the file in dir and its changes. A new file takes the given origin.
func openFile(dir string, origin merge.Origin) (_ *file, changes [][]byte, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	path, f := filepath.Join(dir, fileName), &file{origin: origin}

	// bbolt maps the file, and meets a damaged or missing page with a panic or a fault.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is damaged: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("cannot open %s: %w", path, err)
			if f.db != nil {
				_ = f.db.Close()
			}
		}
	}()

	f.db, err = bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout})
	if errors.Is(err, bbolterrors.ErrTimeout) {
		err = ErrInUse
	}
	if err != nil {
		return nil, nil, err
	}
	var isNew bool
	err = f.db.View(func(tx *bbolt.Tx) (err error) {
		if isNew = tx.Bucket([]byte(metaBucket)) == nil; !isNew {
			changes, err = f.read(tx)
		}
		return err
	})
	if err == nil && isNew {
		err = f.db.Update(f.initialize)
	}
	return f, changes, err
}

func (f *file) initialize(tx *bbolt.Tx) error {
	meta, err := tx.CreateBucket([]byte(metaBucket))
	if err != nil {
		return err
	}
	_, err = tx.CreateBucket([]byte(changesBucket))
	return errors.Join(err,
		meta.Put([]byte(formatKey), []byte(strconv.Itoa(FormatVersion))),
		meta.Put([]byte(originKey), []byte(f.origin)))
}

func (f *file) read(tx *bbolt.Tx) (changes [][]byte, err error) {
	meta := tx.Bucket([]byte(metaBucket))
	format, err := strconv.Atoi(string(meta.Get([]byte(formatKey))))
	if err != nil {
		return nil, fmt.Errorf("its format version is damaged: %w", err)
	}
	if format > FormatVersion {
		return nil, fmt.Errorf("it has format %d, from a newer Shoal; this one reads up to %d", format, FormatVersion)
	}
	f.origin = merge.Origin(meta.Get([]byte(originKey)))
	err = tx.Bucket([]byte(changesBucket)).ForEach(func(_, value []byte) error {
		if len(value) < crc32.Size || binary.BigEndian.Uint32(value) != crc32.ChecksumIEEE(value[crc32.Size:]) {
			return errDamaged(errors.New("its checksum is wrong"))
		}
		changes = append(changes, bytes.Clone(value[crc32.Size:]))
		return nil
	})
	return changes, err
}

func (f *file) retireOrigin() error {
	if f.origin == "" {
		return nil
	}
	f.origin = ""
	return f.db.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte(metaBucket)).Delete([]byte(originKey)) })
}

func (f *file) append(entries []logEntry) error {
	return f.db.Update(func(tx *bbolt.Tx) error {
		bucket := tx.Bucket([]byte(changesBucket))
		bucket.FillPercent = 1 // keys only ascend
		for _, e := range entries {
			position, err := bucket.NextSequence()
			if err != nil {
				return err
			}
			value := append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(e.encoded)), e.encoded...)
			if err := bucket.Put(binary.BigEndian.AppendUint64(nil, position), value); err != nil {
				return err
			}
		}
		return nil
	})
}
