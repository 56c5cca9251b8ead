//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A cgroup is the folder of a Linux control group with the cpu controller, of version 1 or 2.
type cgroup string

func cgroupRoot() string {
	if cgroup("/sys/fs/cgroup/cpu").isVersion1() {
		return "/sys/fs/cgroup/cpu"
	}
	return "/sys/fs/cgroup"
}

func (g cgroup) file(name string) string { return filepath.Join(string(g), name) }

func (g cgroup) isVersion1() bool {
	_, err := os.Stat(g.file("cpu.cfs_quota_us"))
	return err == nil
}

// limit gives the group a share of one core. The period is short, so that a process is slow and not stopped.
func (g cgroup) limit(share float64) error {
	const shortPeriod, leastQuota = 10_000, 1000 // in microseconds; the kernel takes no smaller quota
	quota := max(int(share*shortPeriod), leastQuota)
	period := int(float64(quota) / share)
	write := func(name string, values ...any) error {
		return os.WriteFile(g.file(name), fmt.Appendln(nil, values...), 0)
	}
	if g.isVersion1() {
		return errors.Join(write("cpu.cfs_period_us", period), write("cpu.cfs_quota_us", quota))
	}
	if _, err := os.Stat(g.file("cpu.max")); err != nil {
		return fmt.Errorf("the cgroup has no cpu controller: %w", err)
	}
	return write("cpu.max", quota, period)
}

// launcher returns a command that runs its arguments in the group, on one thread.
func (g cgroup) launcher() []string {
	return []string{"sh", "-c", `echo $$ >"$0" && GOMAXPROCS=1 exec "$@"`, g.file("cgroup.procs")}
}
