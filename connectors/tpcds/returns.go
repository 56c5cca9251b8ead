package tpcds

// returnsPerRun is how many returns are dealt among each run of consecutive sales.
// With more than one, some orders have several returns and others none.
const returnsPerRun = 8

// returned gives each row of a returns table a sale of its own.
func (t *table) returned(c channel) *sale {
	sales, run := t.scale.rows(c.name+"_sales"), t.row.div(returnsPerRun)
	within := newDice(c.name+" returns", run).deal(t.row.mod(returnsPerRun), returnsPerRun, sales/(run.most+1))
	row := run.stretch(sales).plus(within)
	// A sale's day depends on the bound of its row number, which must be the sales table's.
	row.most, row.distinct = sales-1, float64(t.rows)
	return newSale(t.scale, c, row)
}

func storeReturns(t *table) {
	x := t.returned(inStore)
	t.begin("sr_", 7)
	t.arrival(x, "return_time_sk", t.between(8*3600, 17*3600-1))
	t.party("", t.usually(x.shopper))
	t.ref("store_sk", x.outlet)
	t.refund(x, "ticket_number", "return_amt", "store_credit")
}

func catalogReturns(t *table) {
	x := t.returned(byCatalog)
	t.begin("cr_", 4)
	t.arrival(x, "returned_time_sk", t.below(secondsPerDay))
	t.party("refunded_", x.shopper)
	t.party("returning_", t.usually(x.shopper))
	t.ref("call_center_sk", x.outlet)
	t.ref("catalog_page_sk", x.page)
	t.ref("ship_mode_sk", x.shipMode)
	t.ref("warehouse_sk", x.warehouse)
	t.refund(x, "order_number", "return_amount", "store_credit")
}

func webReturns(t *table) {
	x := t.returned(onTheWeb)
	t.begin("wr_", 9)
	t.arrival(x, "returned_time_sk", t.below(secondsPerDay))
	t.party("refunded_", x.shopper)
	t.party("returning_", t.usually(x.shopper))
	t.ref("web_page_sk", x.page)
	t.refund(x, "order_number", "return_amt", "account_credit")
}

// arrival declares the columns with which a returns table begins.
func (t *table) arrival(x *sale, timeName string, time *number) {
	t.ref("returned_date_sk", x.shipDay.plus(t.between(1, 180)))
	t.ref(timeName, time)
	t.key("item_sk", x.item)
}

// refund declares the columns with which a returns table ends, three of which go by different names.
func (t *table) refund(x *sale, orderName, amountName, creditName string) {
	quantity := x.quantity.without(constant(1)).percent(t.between(0, 100)).shift(1)
	amount, fee := x.price.times(quantity), t.between(50, 100_00)
	tax, shipping := amount.percent(x.taxRate), x.listPrice.times(quantity).percent(t.between(0, 50))
	cash := amount.percent(t.between(0, 100))
	rest := amount.without(cash)
	charge := rest.percent(t.between(0, 100))

	t.ref("reason_sk", t.scale.anyOf(t.dice, "reason"))
	t.key(orderName, x.order)
	t.integer("return_quantity", quantity)
	t.money(amountName, amount)
	t.money("return_tax", tax)
	t.money("return_amt_inc_tax", amount.plus(tax))
	t.money("fee", fee)
	t.money("return_ship_cost", shipping)
	t.money("refunded_cash", cash)
	t.money("reversed_charge", charge)
	t.money(creditName, rest.without(charge))
	t.money("net_loss", tax.plus(fee).plus(shipping))
}
