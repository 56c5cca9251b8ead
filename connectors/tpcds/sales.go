package tpcds

func storeSales(t *table) {
	x := newSale(t.scale, inStore, t.row)
	t.begin("ss_", 9)
	t.ref("sold_date_sk", x.day)
	t.ref("sold_time_sk", x.time)
	t.key("item_sk", x.item)
	t.party("", x.shopper)
	t.ref("store_sk", x.outlet)
	t.ref("promo_sk", x.promotion)
	t.key("ticket_number", x.order)
	t.prices(x, false)
}

func catalogSales(t *table) {
	x := newSale(t.scale, byCatalog, t.row)
	t.begin("cs_", 1)
	t.shipment(x)
	t.parties(x)
	t.ref("call_center_sk", x.outlet)
	t.ref("catalog_page_sk", x.page)
	t.ref("ship_mode_sk", x.shipMode)
	t.ref("warehouse_sk", x.warehouse)
	t.key("item_sk", x.item)
	t.ref("promo_sk", x.promotion)
	t.key("order_number", x.order)
	t.prices(x, true)
}

func webSales(t *table) {
	x := newSale(t.scale, onTheWeb, t.row)
	t.begin("ws_", 0.05)
	t.shipment(x)
	t.key("item_sk", x.item)
	t.parties(x)
	t.ref("web_page_sk", x.page)
	t.ref("web_site_sk", x.outlet)
	t.ref("ship_mode_sk", x.shipMode)
	t.ref("warehouse_sk", x.warehouse)
	t.ref("promo_sk", x.promotion)
	t.key("order_number", x.order)
	t.prices(x, true)
}

func (t *table) shipment(x *sale) {
	t.ref("sold_date_sk", x.day)
	t.ref("sold_time_sk", x.time)
	t.ref("ship_date_sk", x.shipDay)
}

func (t *table) parties(x *sale) {
	t.party("bill_", x.shopper)
	t.party("ship_", x.perOrder.usually(x.shopper))
}

// prices declares the columns with which a sales table ends.
func (t *table) prices(x *sale, shipped bool) {
	sales, cost, list := x.price.times(x.quantity), x.wholesaleCost.times(x.quantity), x.listPrice.times(x.quantity)
	coupon := sales.percent(t.chance(20).times(t.between(1, 100)))
	paid := sales.without(coupon)
	tax, shipping := paid.percent(x.taxRate), list.percent(t.between(0, 50))

	t.integer("quantity", x.quantity)
	t.money("wholesale_cost", x.wholesaleCost)
	t.money("list_price", x.listPrice)
	t.money("sales_price", x.price)
	t.money("ext_discount_amt", list.without(sales))
	t.money("ext_sales_price", sales)
	t.money("ext_wholesale_cost", cost)
	t.money("ext_list_price", list)
	t.money("ext_tax", tax)
	t.money("coupon_amt", coupon)
	if shipped {
		t.money("ext_ship_cost", shipping)
	}
	t.money("net_paid", paid)
	t.money("net_paid_inc_tax", paid.plus(tax))
	if shipped {
		t.money("net_paid_inc_ship", paid.plus(shipping))
		t.money("net_paid_inc_ship_tax", paid.plus(shipping).plus(tax))
	}
	t.money("net_profit", paid.minus(cost))
}
