//go:build !amd64

package kernels

func expandPrefix(_, _ []int32, _ []byte, _ int32) (done, used int) { return 0, 0 }

func greatestPrefix([]int32) (done int, most uint32) { return 0, 0 }

func bitChangesPrefix([]byte) (done int, changes uint64) { return 0, 0 }

func halvePrefix(_, _ []byte, _ int) (done int) { return 0 }

func membersPrefix[T int8 | int16 | int32](_ []int32, _ []T, _ *Members, _ int32) (done, n int) {
	return 0, 0
}

func decodeSnappyFast(_, _ []byte) bool { return false }
