package cli

import (
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"shoal/catalog/replication"
)

// fenceFlag declares a flag whose value stays zero, which means the default, unless it is given.
func fenceFlag(flags *pflag.FlagSet, limit *time.Duration) {
	usage := fmt.Sprintf("serve only administrators after this `TIME` out of touch with a majority of peers, or never (default %gs)",
		replication.DefaultFenceAfter.Seconds())
	flags.Func("fence-after", usage, func(text string) (err error) {
		if text == "never" {
			*limit = replication.Never
		} else if *limit, err = time.ParseDuration(text); err != nil || *limit < replication.MinFenceAfter {
			return fmt.Errorf("it must be never, or a time of %v or more, such as 60s", replication.MinFenceAfter)
		}
		return nil
	})
}
