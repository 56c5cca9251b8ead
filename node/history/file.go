package history

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/fxamacker/cbor/v2"
	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
)

// The file has a bucket for its format, and one for each log. That holds the log without its ended
// statements under headKey, and each of those under its number. Values are CBOR.
const (
	fileName   = "history.db"
	format     = "1"
	metaBucket = "meta"
	formatKey  = "format"
	headKey    = "head"
)

var errFormat = errors.New("it was written by a newer Shoal: run that, or remove the file")

type file struct {
	db    *bbolt.DB
	saved map[link.Peer]head
}

// openFile sets a damaged file aside, since a peer can serve without its history.
func openFile(dir string, logger *slog.Logger) (*file, shelf, error) {
	path := filepath.Join(dir, fileName)
	f, logs, err := load(path)
	if err != nil && !errors.Is(err, errFormat) && !errors.Is(err, bbolterrors.ErrTimeout) && !errors.As(err, new(*fs.PathError)) {
		logger.Warn("the query history is damaged, and begins anew", "error", err, "kept", path+".damaged")
		if err = os.Rename(path, path+".damaged"); err == nil {
			f, logs, err = load(path)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the query history %s: %w", path, err)
	}
	return f, logs, nil
}

// guarded runs work that reads the file's pages, which bbolt maps and trusts.
func guarded(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer sqlerr.Recover(&err)
	return work()
}

func load(path string) (*file, shelf, error) {
	f, logs := &file{saved: map[link.Peer]head{}}, shelf{}
	err := guarded(func() (err error) {
		if f.db, err = bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Second}); err != nil {
			return err
		}
		return f.db.View(func(tx *bbolt.Tx) error {
			if meta := tx.Bucket([]byte(metaBucket)); meta != nil && string(meta.Get([]byte(formatKey))) != format {
				return errFormat
			}
			return tx.ForEach(func(name []byte, b *bbolt.Bucket) error {
				if string(name) == metaBucket {
					return nil
				}
				l, err := readLog(b)
				logs[l.Head.Origin], f.saved[l.Head.Origin] = l, l.Head
				return err
			})
		})
	})
	if err != nil && f.db != nil {
		_ = f.close()
	}
	return f, logs, err
}

func readLog(b *bbolt.Bucket) (*log, error) {
	l := new(log)
	if err := cbor.Unmarshal(b.Get([]byte(headKey)), l); err != nil {
		return l, err
	}
	return l, b.ForEach(func(key, value []byte) error {
		if string(key) == headKey {
			return nil
		}
		l.Ended = append(l.Ended, Query{})
		return cbor.Unmarshal(value, &l.Ended[len(l.Ended)-1])
	})
}

func bucketOf(origin link.Peer) []byte { return fmt.Appendf(nil, "%d %s", origin.Run, origin.Name) }

func keyOf(number int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(max(0, number))) }

// save adds tails to their logs and removes other logs, all or nothing.
func (f *file) save(tails []log, dropped []link.Peer) error {
	if len(tails)+len(dropped) == 0 {
		return nil
	}
	err := guarded(func() error {
		return f.db.Update(func(tx *bbolt.Tx) error {
			meta, err := tx.CreateBucketIfNotExists([]byte(metaBucket))
			if err != nil {
				return err
			}
			err = meta.Put([]byte(formatKey), []byte(format))
			for _, origin := range dropped {
				err = errors.Join(err, tx.DeleteBucket(bucketOf(origin)))
			}
			for _, tail := range tails {
				err = errors.Join(err, writeTail(tx, tail))
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	for _, origin := range dropped {
		delete(f.saved, origin)
	}
	for _, tail := range tails {
		f.saved[tail.Head.Origin] = tail.Head
	}
	return nil
}

func writeTail(tx *bbolt.Tx, tail log) error {
	b, err := tx.CreateBucketIfNotExists(bucketOf(tail.Head.Origin))
	if err != nil {
		return err
	}
	oldest := string(keyOf(tail.Head.Count - Capacity)) // headKey sorts after all numbers
	for key, _ := b.Cursor().First(); key != nil && string(key) < oldest; key, _ = b.Cursor().First() {
		if err := b.Delete(key); err != nil {
			return err
		}
	}
	for i, q := range tail.Ended {
		if err := put(b, keyOf(tail.first()+int64(i)), q); err != nil {
			return err
		}
	}
	return put(b, []byte(headKey), log{Head: tail.Head, Open: tail.Open})
}

func put(b *bbolt.Bucket, key []byte, value any) error {
	data, err := cbor.Marshal(value)
	if err != nil {
		return err
	}
	return b.Put(key, data)
}

func (f *file) close() error { return f.db.Close() }
