package tpcds

import (
	"time"

	"shoal/catalog/types"
)

const openingHours = "8AM-4PM, 8AM-12AM, 8AM-8AM"

func store(t *table) {
	t.begin("s_", 0.5)
	id := t.history("store")
	t.ref("closed_date_sk", t.between(firstSaleDay, today)).null = t.chance(70)
	t.varchar("store_name", 50, id.coined())
	t.integer("number_employees", t.between(200, 300))
	t.integer("floor_space", t.between(5_000_000, 10_000_000))
	t.char("hours", 20, t.mostly(openingHours))
	t.varchar("manager", 40, t.person())
	t.integer("market_id", t.row.mod(10).shift(1))
	t.varchar("geography_class", 100, always("Unknown"))
	t.varchar("market_desc", 100, t.prose(100))
	t.varchar("market_manager", 40, t.person())
	t.integer("division_id", constant(1))
	t.varchar("division_name", 50, always("Unknown"))
	t.integer("company_id", constant(1))
	t.varchar("company_name", 50, always("Unknown"))
	t.premises(newDice("store building", id), types.VarcharOf(10))
	t.decimal("tax_percentage", 5, t.between(0, 11))
}

func callCenter(t *table) {
	t.begin("cc_", 0)
	lasting, division := newDice("call center building", t.history("call_center")), t.between(1, 6)
	t.ref("closed_date_sk", constant(today)).null = constant(1)
	t.ref("open_date_sk", lasting.between(firstSaleDay-365, firstSaleDay))
	t.varchar("name", 50, lasting.oneOf(regions))
	t.varchar("class", 50, t.oneOf("small, medium, large"))
	t.integer("employees", t.between(1, 700))
	t.integer("sq_ft", t.between(1000, 400_000))
	t.char("hours", 20, t.mostly(openingHours))
	t.market(types.Char(50))
	t.integer("division", division)
	t.varchar("division_name", 50, division.coined())
	t.company("company", lasting)
}

func webSite(t *table) {
	t.begin("web_", 1)
	id := t.history("site")
	lasting := newDice("web site building", id)
	t.varchar("name", 50, id.shift(-1).div(6).numeral("site_"))
	t.ref("open_date_sk", lasting.between(firstSaleDay-365, firstSaleDay))
	t.ref("close_date_sk", lasting.between(lastSaleDay, today)).null = lasting.chance(80)
	t.varchar("class", 50, always("Unknown"))
	t.market(types.VarcharOf(50))
	t.company("company_id", lasting)
}

// market declares who manages a call center or a web site, and its market.
func (t *table) market(class types.Type) {
	t.varchar("manager", 40, t.person())
	t.integer("mkt_id", t.between(1, 6))
	t.add("mkt_class", class, t.prose(50))
	t.varchar("mkt_desc", 100, t.prose(100))
	t.varchar("market_manager", 40, t.person())
}

// company declares the columns with which a call center or a web site ends. The dice are keyed by its business key.
func (t *table) company(idName string, lasting *dice) {
	id := lasting.key.rising(entities).shift(-1).mod(6).shift(1)
	t.integer(idName, id)
	t.char("company_name", 50, id.coined())
	t.premises(lasting, types.Char(10))
	t.decimal("tax_percentage", 5, t.between(0, 12))
}

func webPage(t *table) {
	t.begin("wp_", 2.5)
	lasting, personal := newDice("page", t.history("web_page")), t.chance(30)
	t.ref("creation_date_sk", lasting.between(firstSaleDay-100, firstSaleDay))
	t.ref("access_date_sk", t.between(today-100, today))
	t.char("autogen_flag", 1, personal.flag())
	t.ref("customer_sk", t.scale.anyOf(t.dice, "customer")).null = personal.is(0)
	t.varchar("url", 100, always("http://www.example.com"))
	t.char("type", 50, lasting.oneOf("general, order, welcome, ad, feedback, protected, dynamic"))
	t.integer("char_count", t.between(3, 80).scale(100))
	t.integer("link_count", t.between(2, 25))
	t.integer("image_count", t.between(1, 7))
	t.integer("max_ad_count", t.between(0, 4))
}

// Each year has 18 catalogs: two for its halves, four for its quarters and twelve for its months.
const (
	catalogsPerYear = 18
	catalogYears    = 6
)

func catalogPage(t *table) {
	pages := (t.rows-1)/(catalogsPerYear*catalogYears) + 1
	catalog := t.row.div(pages)
	kind := catalog.mod(catalogsPerYear).tabulate(func(i int64) int64 { return min(i/2, 1) + min(i/6, 1) })
	// boundary returns the day on which a catalog starts, or one of the next of its kind.
	boundary := func(later int64) *number {
		return catalog.tabulate(func(c int64) int64 {
			months, place := int64(6), c%catalogsPerYear
			if place >= 6 {
				months, place = 1, place-6
			} else if place >= 2 {
				months, place = 3, place-2
			}
			return dayOf(1998+int(c/catalogsPerYear), time.Month(1+months*(place+later)), 1)
		})
	}
	t.begin("cp_", 2)
	t.identify("catalog_page")
	t.ref("start_date_sk", boundary(0))
	t.ref("end_date_sk", boundary(1).shift(-1))
	t.varchar("department", 50, always("DEPARTMENT"))
	t.integer("catalog_number", catalog.shift(1))
	t.integer("catalog_page_number", t.row.mod(pages).shift(1))
	t.varchar("description", 100, t.prose(100))
	t.varchar("type", 100, kind.picks("bi-annual", "quarterly", "monthly"))
}
