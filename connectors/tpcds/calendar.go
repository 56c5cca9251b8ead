package tpcds

import (
	"fmt"
	"time"
)

// A day is held as its Julian day number, which is also its key in date_dim.
const (
	unixEpoch    = 2440588 // 1970-01-01
	firstDay     = 2415022 // 1900-01-02, the first of date_dim
	firstSaleDay = 2450816 // 1998-01-02
	lastSaleDay  = 2452642 // 2003-01-02
	today        = 2452648 // 2003-01-08

	secondsPerDay = 24 * 60 * 60
)

func civil(day int64) time.Time { return time.Unix((day-unixEpoch)*secondsPerDay, 0).UTC() }

// dayOf is the inverse of civil. Months and days may lie outside their ranges.
func dayOf(year int, month time.Month, dom int) int64 {
	return time.Date(year, month, dom, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay + unixEpoch
}

// dateDim equals the official table in every cell. That takes 1900 for a leap
// year in places, and finds quarters and holidays by the day's number in the
// year, so that they fall a day late after February in common years.
func dateDim(t *table) {
	day := t.row.shift(firstDay)
	months := day.rising(func(day int64) int64 {
		year, month, _ := civil(day).Date()
		return int64(year-1900)*12 + int64(month-1)
	})
	first := months.tabulate(func(m int64) int64 { return dayOf(1900, time.Month(m+1), 1) })
	dom := day.combine(first, 1, 31, func(day, first int64) int64 { return day - first + 1 })
	year, moy := months.div(12).shift(1900), months.mod(12).shift(1)
	daysBefore := months.tabulate(func(m int64) int64 {
		like := 2000 + int(m/12%4)
		return dayOf(like, time.Month(m%12+1), 1) - dayOf(like, time.January, 1)
	})
	lastDom := first.plus(daysBefore).shift(-1)
	lastDom.distinct = months.distinct
	doy := daysBefore.plus(dom)
	qoy := doy.tabulate(func(doy int64) int64 { return 1 + min(doy/92, 1) + min(doy/183, 1) + min(doy/275, 1) })
	quarter := year.scale(4).plus(qoy.shift(-1))
	weekSeq, quarterSeq := t.row.div(7).shift(1), months.shift(1).div(3).shift(1)
	march1900, year2100 := dayOf(1900, time.March, 1), dayOf(2100, time.January, 1)
	dow := day.apply(0, 6, func(day int64) int64 {
		if day < march1900 || day >= year2100 {
			return day % 7
		}
		return (day + 1) % 7
	})
	lastYear := day.rising(func(day int64) int64 {
		year, month, dom := civil(day).Date()
		if month == time.February {
			dom = min(dom, 28)
		}
		return dayOf(year-1, month, dom)
	})
	quarterBefore := months.div(3).tabulate(func(q int64) int64 {
		return dayOf(1900, time.Month(3*q+1), 1) - dayOf(1900, time.Month(3*q-2), 1)
	})
	afterLeapYear := doy.is(1).times(year.mod(4).is(1))

	t.begin("d_", 0)
	t.key("date_sk", day)
	t.id("date_id", day)
	t.date("date", day)
	t.integer("month_seq", months)
	t.integer("week_seq", weekSeq)
	t.integer("quarter_seq", quarterSeq)
	t.integer("year", year)
	t.integer("dow", dow)
	t.integer("moy", moy)
	t.integer("dom", dom)
	t.integer("qoy", qoy)
	t.integer("fy_year", year)
	t.integer("fy_quarter_seq", quarterSeq)
	t.integer("fy_week_seq", weekSeq)
	t.char("day_name", 9, dow.cycles("Sunday, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday"))
	t.char("quarter_name", 6, text{quarter, func(to []byte, q int64) []byte { return fmt.Appendf(to, "%dQ%d", q/4, q%4+1) }})
	t.char("holiday", 1, doy.is(1, 186, 360, 366).flag())
	t.char("weekend", 1, dow.is(5, 6).flag())
	t.char("following_holiday", 1, either(afterLeapYear, constant(1), doy.is(2, 187, 361)).flag())
	t.integer("first_dom", first)
	t.integer("last_dom", lastDom)
	t.integer("same_day_ly", lastYear)
	t.integer("same_day_lq", day.minus(quarterBefore))
	t.char("current_day", 1, always("N"))
	t.char("current_week", 1, always("N"))
	t.char("current_month", 1, months.is((2003-1900)*12).flag())
	t.char("current_quarter", 1, quarter.is(2003*4).flag())
	t.char("current_year", 1, year.is(2003).flag())
}

func timeDim(t *table) {
	clock := t.row.digits(60, 60, 24)
	// byHour picks a word for each of the 24 hours by a digit.
	byHour := func(digits string) *number {
		return clock[2].tabulate(func(hour int64) int64 { return int64(digits[hour] - '0') })
	}
	meal := byHour("000000111100222003330000")

	t.begin("t_", 0)
	t.key("time_sk", t.row)
	t.id("time_id", t.row.shift(1))
	t.integer("time", t.row)
	t.integer("hour", clock[2])
	t.integer("minute", clock[1])
	t.integer("second", clock[0])
	t.char("am_pm", 2, clock[2].div(12).picks("AM", "PM"))
	t.char("shift", 20, byHour("222222200000000111111112").picks("first", "second", "third"))
	t.char("sub_shift", 20, byHour("000000111111222223333333").picks("night", "morning", "afternoon", "evening"))
	t.char("meal_time", 20, meal.picks("", "breakfast", "lunch", "dinner")).null = meal.is(0)
}
