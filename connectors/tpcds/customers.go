package tpcds

import (
	"math"

	"shoal/catalog/types"
)

func customer(t *table) {
	first, last := t.mostly(firstNames), t.mostly(lastNames)
	firstSale := t.between(today-3650, today-30)
	birthday := t.between(dayOf(1924, 1, 1), dayOf(1992, 12, 31))

	t.begin("c_", 7)
	t.identify("customer")
	t.ref("current_cdemo_sk", t.scale.anyOf(t.dice, "customer_demographics"))
	t.ref("current_hdemo_sk", t.scale.anyOf(t.dice, "household_demographics"))
	t.ref("current_addr_sk", t.scale.anyOf(t.dice, "customer_address")).null = nil
	t.ref("first_shipto_date_sk", firstSale.shift(30))
	t.ref("first_sales_date_sk", firstSale)
	t.char("salutation", 10, t.oneOf("Mr., Mrs., Ms., Miss, Sir, Dr."))
	t.char("first_name", 20, first)
	t.char("last_name", 30, last)
	t.char("preferred_cust_flag", 1, t.chance(50).flag())
	t.integer("birth_day", birthday.apply(1, 31, func(day int64) int64 { return int64(civil(day).Day()) }))
	t.integer("birth_month", birthday.apply(1, 12, func(day int64) int64 { return int64(civil(day).Month()) }))
	t.integer("birth_year", birthday.rising(func(day int64) int64 { return int64(civil(day).Year()) }))
	t.varchar("birth_country", 20, t.oneOf(countries))
	t.char("login", 13, always("")).null = constant(1)
	t.char("email_address", 50, joined(joined(first, ".", last), "@", joined(t.below(1e6).numeral("mail"), ".", always("example"))))
	t.ref("last_review_date_sk", t.between(today-365, today))
}

func customerAddress(t *table) {
	t.begin("ca_", 6)
	t.identify("address")
	t.address(t.dice, types.Char(10), math.MaxInt64, math.MaxInt64)
	t.char("location_type", 20, t.oneOf("single family, condo, apartment"))
}

// customerDemographics has a row for each combination of its attributes.
func customerDemographics(t *table) {
	digits := t.row.digits(2, 5, 7, 20, 4, 7, 7, 7)
	t.begin("cd_", 0)
	t.key("demo_sk", t.row.shift(1))
	t.char("gender", 1, digits[0].picks("M", "F"))
	t.char("marital_status", 1, digits[1].picks("M", "S", "D", "W", "U"))
	t.char("education_status", 20, digits[2].picks("Primary", "Secondary", "College", "2 yr Degree", "4 yr Degree", "Advanced Degree", "Unknown"))
	t.integer("purchase_estimate", digits[3].shift(1).scale(500))
	t.char("credit_rating", 10, digits[4].picks("Good", "Low Risk", "High Risk", "Unknown"))
	t.integer("dep_count", digits[5])
	t.integer("dep_employed_count", digits[6])
	t.integer("dep_college_count", digits[7])
}

// householdDemographics has a row for each combination of its attributes.
func householdDemographics(t *table) {
	key := t.row.shift(1)
	digits := key.digits(20, 6, 10, 6)
	t.begin("hd_", 0)
	t.key("demo_sk", key)
	t.ref("income_band_sk", digits[0].shift(1))
	t.char("buy_potential", 15, digits[1].picks("0-500", "501-1000", "1001-5000", "5001-10000", ">10000", "Unknown"))
	t.integer("dep_count", digits[2])
	t.integer("vehicle_count", digits[3].shift(1).mod(6).shift(-1))
}

func incomeBand(t *table) {
	t.begin("ib_", 0)
	t.key("income_band_sk", t.row.shift(1))
	t.integer("lower_bound", t.row.rising(func(row int64) int64 { return row*10000 + min(row, 1) }))
	t.integer("upper_bound", t.row.shift(1).scale(10000))
}
