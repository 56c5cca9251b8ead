package tpcds

import (
	"math"
	"strings"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/vector"
)

const null = math.MinInt64

// numbers holds the numeric columns of a table by their names, less the prefix.
type numbers map[string][]int64

func load(t *testing.T, s scale, name string) numbers {
	from, all := find(t, s, name), numbers{}
	scan(t, from, func(b *vector.Batch) error {
		for i, v := range b.Columns {
			name := strings.TrimPrefix(from.columns[i].Name, from.prefix)
			values := all[name]
			for row := 0; row < b.Len && !v.Type.IsText(); row++ {
				values = append(values, null)
				if value := v.Value(row); !value.Null {
					values[len(values)-1] = value.Int.Int64()
				}
			}
			all[name] = values
		}
		return nil
	})
	return all
}

// first returns the first of the named columns that the table has.
func (n numbers) first(names ...string) []int64 {
	for _, name := range names {
		if n[name] != nil {
			return n[name]
		}
	}
	return nil
}

// Surrogate keys are dense, so it is enough that a foreign key's bounds lie within its dimension's.
func TestForeignKeysHitTheirDimensions(t *testing.T) {
	targets := map[string]string{
		"date": "date_dim", "time": "time_dim", "cdemo": "customer_demographics", "hdemo": "household_demographics",
		"addr": "customer_address", "promo": "promotion",
	}
	for name := range declarations {
		targets[name] = name
	}
	for _, s := range []scale{tiny, 1, 13, largest} {
		keys := map[string]*number{}
		for name := range declarations {
			keys[name] = find(t, s, name).columns[0].index
		}
		for name := range declarations {
			for i, c := range find(t, s, name).columns {
				known := i == 0 || !strings.HasSuffix(c.Name, "_sk")
				for noun, dimension := range targets {
					if key := keys[dimension]; strings.HasSuffix(c.Name, "_"+noun+"_sk") {
						known = c.Type == types.BigInt && c.index.least >= key.least && c.index.most <= key.most
					}
				}
				if !known {
					t.Errorf("%v.%s, from %d to %d, misses its dimension", s, c.Name, c.index.least, c.index.most)
				}
			}
		}
	}
}

func TestSalesAndReturnsAgree(t *testing.T) {
	items := load(t, tiny, "item")
	for _, c := range []channel{inStore, byCatalog, onTheWeb} {
		sales, returns := load(t, tiny, c.name+"_sales"), load(t, tiny, c.name+"_returns")
		lines := map[[2]int64]int{}
		for i, order := range sales.first("ticket_number", "order_number") {
			item, day := sales["item_sk"][i], sales["sold_date_sk"][i]
			if _, twice := lines[[2]int64{order, item}]; twice || order == null {
				t.Fatalf("%s: order %d has item %d twice", c.name, order, item)
			}
			lines[[2]int64{order, item}] = i
			if end := items["rec_end_date"][item-1]; day != null && (day-unixEpoch < items["rec_start_date"][item-1] || end != null && day-unixEpoch > end) {
				t.Fatalf("%s: item %d is sold on a day when another revision holds", c.name, item)
			}
		}
		sameCustomer := 0
		for i, order := range returns.first("ticket_number", "order_number") {
			key := [2]int64{order, returns["item_sk"][i]}
			sale, ok := lines[key]
			delete(lines, key)
			day, sold := returns["returned_date_sk"][i], sales["quantity"][sale]
			if !ok || day != null && day <= sales["sold_date_sk"][sale] || sold != null && returns["return_quantity"][i] > sold {
				t.Fatalf("%s: return %d does not follow a sale of its own", c.name, i)
			}
			if returns.first("customer_sk", "returning_customer_sk")[i] == sales.first("customer_sk", "bill_customer_sk")[sale] {
				sameCustomer++
			}
		}
		if share := float64(sameCustomer) / float64(len(returns["item_sk"])); share < 0.7 || share > 0.9 {
			t.Errorf("%s: %.2f of the returns are by the buyer", c.name, share)
		}
	}
}

func TestPricesAddUp(t *testing.T) {
	for name, equations := range map[string]string{
		"store_sales": `ext_sales_price sales_price * quantity, ext_list_price list_price * quantity,
			ext_wholesale_cost wholesale_cost * quantity, ext_list_price ext_sales_price + ext_discount_amt,
			ext_sales_price net_paid + coupon_amt, net_paid_inc_tax net_paid + ext_tax, net_paid net_profit + ext_wholesale_cost`,
		"web_sales":   "net_paid_inc_ship net_paid + ext_ship_cost, net_paid_inc_ship_tax net_paid_inc_ship + ext_tax",
		"web_returns": "return_amt_inc_tax return_amt + return_tax, return_amt refunded_cash + reversed_charge + account_credit",
	} {
		columns := load(t, tiny, name)
		for _, equation := range list(equations) {
			terms, complete := strings.Fields(equation), 0
			for i, want := range columns[terms[0]] {
				got := columns[terms[1]][i]
				for j := 2; j < len(terms) && got != null; j += 2 {
					switch operand := columns[terms[j+1]][i]; {
					case operand == null:
						got = null
					case terms[j] == "+":
						got += operand
					default:
						got *= operand
					}
				}
				if got != null && want != null {
					if complete++; got != want {
						t.Fatalf("%s, row %d: %s: %d is not %d", name, i, equation, want, got)
					}
				}
			}
			if complete < 1000 {
				t.Errorf("%s: only %d rows have all of %s", name, complete, equation)
			}
		}
	}
}

func TestInventoryCountsEachProductOnceAWeek(t *testing.T) {
	counts, seen := load(t, tiny, "inventory"), map[[3]int64]bool{}
	for i, day := range counts["date_sk"] {
		key := [3]int64{day, counts["item_sk"][i], counts["warehouse_sk"][i]}
		if seen[key] || civil(day).Weekday() != civil(firstSaleDay-1).Weekday() {
			t.Fatalf("row %d has the key %v", i, key)
		}
		seen[key] = true
	}
}
