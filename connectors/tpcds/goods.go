package tpcds

import (
	"fmt"
	"strings"

	"shoal/catalog/types"
)

// A brand belongs to a class, and a class to a category. Each counts from 1 within its parent.
type brand struct {
	categoryID, classID, number int64
	category, class, name       string
}

// brands returns as many entries for each category, so that a category with fewer brands repeats them.
func brands() (all []brand) {
	const mostClasses, mostBrands = 16, 10
	syllables := list(brandSyllables)
	for i, line := range strings.Split(categories, "\n") {
		category, rest, _ := strings.Cut(line, ":")
		classes, perClass := list(rest), mostBrands
		if len(classes) < mostClasses {
			perClass = 2
		}
		for j := range mostClasses * mostBrands {
			b := brand{int64(i + 1), int64(j%len(classes) + 1), int64(j/len(classes)%perClass + 1), category, classes[j%len(classes)], ""}
			b.name = fmt.Sprintf("%s #%d", appendSyllables(appendSyllables(nil, syllables, b.classID), syllables, b.categoryID), b.number)
			all = append(all, b)
		}
	}
	return all
}

func item(t *table) {
	t.begin("i_", 0.5)
	lasting := newDice("product", t.history("item"))
	all := brands()
	label, maker := lasting.below(int64(len(all))), lasting.between(1, 1000)
	id := func(of func(brand) int64) *number { return label.tabulate(func(i int64) int64 { return of(all[i]) }) }
	name := func(of func(brand) string) text {
		return text{label, func(to []byte, i int64) []byte { return append(to, of(all[i])...) }}
	}
	price := either(t.chance(80), t.between(9, 999), t.between(1000, 9999))

	t.varchar("item_desc", 200, lasting.prose(200))
	t.money("current_price", price)
	t.money("wholesale_cost", price.percent(t.between(30, 90)))
	t.integer("brand_id", id(func(b brand) int64 { return b.categoryID*1e6 + b.classID*1e3 + b.number }))
	t.char("brand", 50, name(func(b brand) string { return b.name }))
	t.integer("class_id", id(func(b brand) int64 { return b.classID }))
	t.char("class", 50, name(func(b brand) string { return b.class }))
	t.integer("category_id", id(func(b brand) int64 { return b.categoryID }))
	t.char("category", 50, name(func(b brand) string { return b.category }))
	t.integer("manufact_id", maker)
	t.char("manufact", 50, maker.coined())
	t.char("size", 20, t.mostly("N/A, medium, large, extra large, small, petite, economy"))
	t.char("formulation", 20, joined(t.oneOf(colors), "", t.below(1e9).numeral("")))
	t.char("color", 20, t.oneOf(colors))
	t.char("units", 10, t.oneOf(units))
	t.char("container", 10, always("Unknown"))
	t.integer("manager_id", t.between(1, 100))
	t.char("product_name", 50, t.row.shift(1).coined())
}

const inventoryWeeks = 261

// inventory counts every product in every warehouse once a week.
func inventory(t *table) {
	digits := t.row.digits(entities(t.scale.rows("item")), t.scale.rows("warehouse"), inventoryWeeks)
	day := digits[2].scale(7).shift(firstSaleDay - 1)
	t.begin("inv_", 10)
	t.key("date_sk", day)
	t.key("item_sk", t.scale.revisionOf("item", digits[0], day))
	t.key("warehouse_sk", digits[1].shift(1))
	t.integer("quantity_on_hand", t.between(0, 1000))
}

func warehouse(t *table) {
	t.begin("w_", 2)
	t.identify("warehouse")
	t.varchar("warehouse_name", 20, t.prose(40))
	t.integer("warehouse_sq_ft", t.between(50_000, 1_000_000))
	t.premises(t.dice, types.Char(10))
}

func promotion(t *table) {
	start := t.between(firstSaleDay-720, lastSaleDay-60)
	t.begin("p_", 2)
	t.identify("promo")
	t.ref("start_date_sk", start)
	t.ref("end_date_sk", start.plus(t.between(1, 60)))
	t.ref("item_sk", t.scale.anyOn(t.dice, "item", start))
	t.decimal("cost", 15, constant(1000_00))
	t.integer("response_target", constant(1))
	t.char("promo_name", 50, t.row.shift(1).coined())
	t.char("channel_dmail", 1, t.chance(50).flag())
	for _, channel := range list("email, catalog, tv, radio, press, event, demo") {
		t.char("channel_"+channel, 1, t.chance(10).flag())
	}
	t.varchar("channel_details", 100, t.prose(60))
	t.char("purpose", 15, always("Unknown"))
	t.char("discount_active", 1, always("N"))
}

func reason(t *table) {
	descriptions := list(reasons)
	for int64(len(descriptions)) < t.rows {
		descriptions = append(descriptions, fmt.Sprint("reason ", len(descriptions)+1))
	}
	t.begin("r_", 0)
	t.identify("reason")
	t.char("reason_desc", 100, t.row.picks(descriptions...))
}

func shipMode(t *table) {
	t.begin("sm_", 0)
	t.identify("ship_mode")
	t.char("type", 30, t.row.cycles("EXPRESS, NEXT DAY, OVERNIGHT, TWO DAY, LIBRARY, REGULAR"))
	t.char("code", 10, t.row.div(6).cycles("AIR, SURFACE, SEA, BIKE"))
	t.char("carrier", 20, t.row.cycles(carriers))
	t.char("contract", 20, t.below(1e9).numeral("C-"))
}
