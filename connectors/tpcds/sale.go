package tpcds

import "time"

// A channel is a way to buy. Its orders have from fewest to most lines, each length in turn.
type channel struct {
	name         string
	fewest, most int64
	// base sets the keys of its shoppers apart from those of other channels.
	base int64
}

var (
	inStore   = channel{"store", 8, mostLines, 0}
	byCatalog = channel{"catalog", 4, 14, 1 << 40}
	onTheWeb  = channel{"web", 8, mostLines, 2 << 40}
)

const mostLines = 16

// locate returns the order that a row of the sales table belongs to, and its line in it. Both count from 0.
func (c channel) locate(row *number) (order, line *number) {
	var orders, lines []int64
	for length := c.fewest; length <= c.most; length++ {
		for line := range length {
			orders, lines = append(orders, length-c.fewest), append(lines, line)
		}
	}
	period, lengths := int64(len(orders)), c.most-c.fewest+1
	order = row.rising(func(row int64) int64 { return row/period*lengths + orders[row%period] })
	return order, row.mod(period).tabulate(func(i int64) int64 { return lines[i] })
}

// saleDay spreads orders over five years, in order. Days from August on are twice as busy, and from November on three times.
func saleDay(order *number) *number {
	var days []int64
	for day := int64(firstSaleDay); day <= lastSaleDay; day++ {
		month := civil(day).Month()
		for range 1 + month/time.August + month/time.November {
			days = append(days, day)
		}
	}
	return order.stretch(int64(len(days))).tabulate(func(i int64) int64 { return days[i] })
}

// A sale is one line of an order. Its formulas read the line's row number, so a return can recall all of it.
type sale struct {
	perOrder *dice
	// shopper decides who buys and what.
	shopper *number

	order, day, time, shipDay, item                    *number
	outlet, page, shipMode, warehouse, promotion       *number
	quantity, wholesaleCost, listPrice, price, taxRate *number
}

func newSale(s scale, c channel, row *number) *sale {
	order, line := c.locate(row)
	perOrder, perLine := newDice(c.name+" order", order), newDice(c.name+" line", row)
	x := &sale{perOrder: perOrder, shopper: order, order: order.shift(1), day: saleDay(order)}
	if c != inStore {
		// Some shoppers order again what they bought in a store in the last few months.
		storeOrders, _ := inStore.locate(rowNumber(s.rows("store_sales")))
		earlier := order.stretch(storeOrders.most).without(perOrder.below(storeOrders.most / 12))
		x.shopper = either(perOrder.chance(10), earlier, order.shift(c.base))
	}
	x.item = s.revisionOf("item", newDice("basket", x.shopper).deal(line, mostLines, entities(s.rows("item"))), x.day)
	x.shipDay = x.day
	switch c {
	case inStore:
		x.time, x.outlet = perOrder.between(8*3600, 21*3600-1), s.anyOn(perOrder, "store", x.day)
	case byCatalog:
		x.time, x.outlet = perOrder.below(secondsPerDay), s.anyOn(perOrder, "call_center", x.day)
		x.shipDay, x.page = x.day.plus(perLine.between(2, 90)), s.anyOf(perLine, "catalog_page")
	case onTheWeb:
		x.time, x.outlet = perOrder.below(secondsPerDay), s.anyOn(perOrder, "web_site", x.day)
		x.shipDay, x.page = x.day.plus(perLine.between(1, 120)), s.anyOn(perLine, "web_page", x.day)
	}
	x.shipMode, x.warehouse, x.promotion = s.anyOf(perLine, "ship_mode"), s.anyOf(perLine, "warehouse"), s.anyOf(perLine, "promotion")
	x.quantity, x.wholesaleCost, x.taxRate = perLine.between(1, 100), perLine.between(1_00, 100_00), perLine.between(0, 9)
	x.listPrice = x.wholesaleCost.percent(perLine.between(100, 300))
	x.price = x.listPrice.percent(perLine.between(1, 100)) // never free: queries divide by sums of few prices
	return x
}

// party declares the four keys that describe a shopper.
func (t *table) party(role string, shopper *number) {
	d := newDice("shopper", shopper)
	t.ref(role+"customer_sk", t.scale.anyOf(d, "customer"))
	t.ref(role+"cdemo_sk", t.scale.anyOf(d, "customer_demographics"))
	t.ref(role+"hdemo_sk", t.scale.anyOf(d, "household_demographics"))
	t.ref(role+"addr_sk", t.scale.anyOf(d, "customer_address"))
}

// usually returns the shopper, or now and then somebody else.
func (d *dice) usually(shopper *number) *number { return either(d.chance(85), shopper, d.noise()) }
