package session

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"shoal/catalog/calendar"
	"shoal/catalog/sqlerr"
	"shoal/planner"
	"shoal/planner/binder"
)

type settings struct {
	broadcastLimit int64
	columnCache    bool
	distribute     planner.Distribute
	failover       bool
	maxDepth       int64
	optimize       bool
	maxMemory      int64
	maxRunTime     time.Duration
	resultCache    bool
	timeZone       calendar.Zone
}

const timeZoneSetting = "time_zone"

// A declaration is all there is to a setting.
type declaration struct {
	name, initial, form, meaning string
	parse                        func(text string, s *settings) (ok bool)
}

// declarations are sorted by name.
func declarations() []declaration {
	const size = "a size such as '512MiB'"
	return []declaration{{
		"broadcast_limit", strings.ReplaceAll(humanize.IBytes(planner.DefaultBroadcastLimit), " ", ""), size,
		"The largest build side of a join that is sent to every peer",
		func(text string, s *settings) bool { return ParseSize(text, &s.broadcastLimit) },
	}, {
		"column_cache", "true", "true or false",
		"Keep and use decoded file columns",
		func(text string, s *settings) bool { return parseBool(text, &s.columnCache) },
	}, {
		"distribute", string(planner.Auto), "'auto', 'always' or 'never'",
		"When a query is spread over the peers; auto keeps a small one on its coordinator",
		func(text string, s *settings) bool {
			s.distribute = planner.Distribute(strings.ToLower(text))
			return slices.Contains([]planner.Distribute{planner.Auto, planner.Always, planner.Never}, s.distribute)
		},
	}, {
		"failover", "true", "true or false",
		"Have a query outlive the loss of a peer, its coordinator included",
		func(text string, s *settings) bool { return parseBool(text, &s.failover) },
	}, {
		"max_recursion_depth", strconv.Itoa(binder.DefaultMaxRecursionDepth), "a whole number above 0",
		"The most rounds that a recursive query may run",
		func(text string, s *settings) bool {
			var err error
			s.maxDepth, err = strconv.ParseInt(text, 10, 64)
			return err == nil && s.maxDepth > 0
		},
	}, {
		"optimize", "true", "true or false",
		"Choose plans by their cost; with false, joins run in the order written",
		func(text string, s *settings) bool { return parseBool(text, &s.optimize) },
	}, {
		"query_max_memory", "0", size,
		"The most memory that a query may hold on each peer; 0 is the peer's limit",
		func(text string, s *settings) bool { return ParseSize(text, &s.maxMemory) },
	}, {
		"query_max_run_time", "0", "a duration such as '30s' or '2h'",
		"The longest that a statement may take to plan, and to run; 0 is no limit",
		func(text string, s *settings) bool {
			var err error
			s.maxRunTime, err = time.ParseDuration(text)
			return err == nil && s.maxRunTime >= 0
		},
	}, {
		"result_cache", "false", "true or false",
		"Reuse a result while every input is provably unchanged",
		func(text string, s *settings) bool { return parseBool(text, &s.resultCache) },
	}, {
		timeZoneSetting, calendar.UTC.String(), "a time zone such as 'Europe/Paris' or '-08:00'",
		"The zone of the current time, and of a time or timestamp that needs one and has none",
		func(text string, s *settings) (ok bool) {
			s.timeZone, ok = calendar.ZoneNamed(text)
			return ok
		},
	}}
}

func parseBool(text string, value *bool) bool {
	var err error
	*value, err = strconv.ParseBool(text)
	return err == nil
}

// ParseSize sets bytes to a size such as 4GiB, and reports whether text is one.
func ParseSize(text string, bytes *int64) bool {
	n, err := humanize.ParseBytes(text)
	*bytes = int64(n)
	return err == nil && n <= math.MaxInt64
}

func declared(name string) (declaration, error) {
	var names []string
	for _, d := range declarations() {
		if d.name == name {
			return d, nil
		}
		names = append(names, d.name)
	}
	return declaration{}, sqlerr.New(sqlerr.UndefinedObject, "setting %q does not exist", name).
		WithHint("SHOW SESSION lists the settings").Suggest(name, names)
}

func (d declaration) change(value string) (Change, error) {
	const longest = 64 // a session is kept for long, so it must stay small
	if len(value) > longest || !d.parse(value, new(settings)) {
		return nil, sqlerr.New(sqlerr.InvalidArgument, "%s must be %s, not %.64q", d.name, d.form, value)
	}
	return Change{d.name: value}, nil
}

func (d declaration) valueIn(s State) string { return cmp.Or(s.Settings[d.name], d.initial) }

// settings parses what was checked when it was set.
func (s State) settings() (parsed settings) {
	for _, d := range declarations() {
		d.parse(d.valueIn(s), &parsed)
	}
	return parsed
}
