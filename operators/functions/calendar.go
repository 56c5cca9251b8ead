package functions

import "shoal/catalog/types"

// Dates are in the proleptic Gregorian calendar, and those that are computed
// stay within the years that a timestamp can hold.
const (
	maxYear = 200_000
	maxDate = 72_329_337  // +200000-12-31
	minDate = -73_768_028 // -200000-01-01

	microsPerMinute = 60 * types.MicrosPerSecond
	microsPerHour   = 60 * microsPerMinute
)

// The conversions count from 1 March of a year so early that no 32-bit date precedes it.
const (
	daysPerEra = 146_097 // 400 years
	epochEras  = 15_000
	epochDays  = 719_468 + epochEras*daysPerEra
)

// civil splits a date, after Neri and Schneider's "Euclidean affine functions".
func civil(date int64) (year, month, day int64) {
	n := 4*uint64(date+epochDays) + 3
	century, n := n/daysPerEra, n%daysPerEra|3
	years, days := n/1461, n%1461/4
	monthAndDay, wraps := 2141*days+197_913, truth(days >= 306)
	return int64(100*century+years) - 400*epochEras + wraps, int64(monthAndDay>>16) - 12*wraps, int64(monthAndDay&0xffff/2141) + 1
}

// daysOf is the inverse of civil.
func daysOf(year, month, day int64) int64 {
	wraps := truth(month <= 2)
	year, month = year+400*epochEras-wraps, month+12*wraps
	return year*1461/4 - year/100 + year/400 + (979*month-2919)/32 + day - 1 - epochDays
}

func monthLength(year, month int64) int64 {
	return daysOf(year+month/12, month%12+1, 1) - daysOf(year, month, 1)
}

// weekday returns 1 for a Monday and 7 for a Sunday.
func weekday(date int64) int64 { return floorMod(date+3, 7) + 1 }

func dayOfYear(date int64) int64 {
	year, _, _ := civil(date)
	return date - daysOf(year, 1, 1) + 1
}

// isoWeek numbers the weeks of a year by their Thursdays.
func isoWeek(date int64) int64 { return (dayOfYear(date-weekday(date)+4)-1)/7 + 1 }

func addDays(date, days int64) (int64, error) {
	if days < minDate-date || days > maxDate-date {
		return 0, errOverflow
	}
	return date + days, nil
}

// addMonths ends on the last day of a month that is too short.
func addMonths(date, months int64) (int64, error) {
	year, month, day := civil(date)
	year, month = year+floorDiv(months, 12), month+floorMod(months, 12)
	if month > 12 {
		year, month = year+1, month-12
	}
	if year < -maxYear || year > maxYear {
		return 0, errOverflow
	}
	return daysOf(year, month, min(day, monthLength(year, month))), nil
}

func dateOf(timestamp int64) int64 { return floorDiv(timestamp, types.MicrosPerDay) }

func timeOf(timestamp int64) int64 { return floorMod(timestamp, types.MicrosPerDay) }

func midnight(date int64) (int64, error) {
	date, err := addDays(date, 0)
	return date * types.MicrosPerDay, err
}

func addMicros(timestamp, micros int64) (int64, error) {
	time := timeOf(timestamp) + timeOf(micros)
	date, err := addDays(dateOf(timestamp), dateOf(micros)+dateOf(time))
	return date*types.MicrosPerDay + timeOf(time), err
}

// roundTimestamp rounds half up to the precision of t.
func roundTimestamp(micros int64, t types.Type) (int64, error) {
	unit := types.Pow10(6 - int(t.Precision)).Int64()
	micros, err := addMicros(micros, unit/2)
	return micros - floorMod(micros, unit), err
}

// floorDiv and floorMod round toward minus infinity; y is positive.
func floorDiv(x, y int64) int64 { return x/y + x%y>>63 }

func floorMod(x, y int64) int64 { return x%y + y&(x%y>>63) }
