package files

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func identify(file *os.File) (identity, error) {
	var (
		handle = windows.Handle(file.Fd())
		info   windows.ByHandleFileInformation
		basic  struct { // FILE_BASIC_INFO
			_          [0]int64
			_, _, _    windows.Filetime
			changeTime windows.Filetime
			_, _       uint32
		}
	)
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return identity{}, err
	}
	err := windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	return identity{
		device:   uint64(info.VolumeSerialNumber),
		inode:    uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		modified: info.LastWriteTime.Nanoseconds(),
		changed:  max(info.LastWriteTime.Nanoseconds(), changeTime(basic.changeTime)),
	}, err
}

// changeTime allows for file systems that keep none and report zero.
func changeTime(t windows.Filetime) int64 {
	if t == (windows.Filetime{}) {
		return 0
	}
	return t.Nanoseconds()
}
