//go:build unix

package files

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func identify(file *os.File) (identity, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &stat); err != nil {
		return identity{}, err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return identity{}, errors.New("it is not a regular file")
	}
	device := uint64(stat.Dev) //nolint:unconvert // It is signed on macOS.
	return identity{device: device, inode: stat.Ino, size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano()}, nil
}
