package tpcds

import (
	"slices"
	"strconv"
	"strings"

	"shoal/catalog/sqlerr"
)

// A scale is a scale factor: about the gigabytes that the tables take as text.
type scale int64

const (
	tiny    scale = 0
	largest scale = 100_000
)

var tabulated = [...]scale{tiny, 1, 10, 100, 300, 1000, 3000, 10_000, 30_000, largest}

// growing holds row counts at the tabulated scales. Those from 1 on are the benchmark's own.
var growing = map[string][len(tabulated)]int64{
	"call_center":      {2, 6, 24, 30, 36, 42, 48, 54, 60, 60},
	"catalog_page":     {11718, 11718, 12000, 20400, 26000, 30000, 36000, 40000, 46000, 50000},
	"catalog_returns":  {8923, 144067, 1439749, 14404374, 43193472, 143996756, 432018033, 1440033112, 4319925093, 14400175879},
	"catalog_sales":    {89807, 1441548, 14401261, 143997065, 431969836, 1439980416, 4320078880, 14399964710, 43200404822, 143999334399},
	"customer":         {1000, 100e3, 500e3, 2e6, 5e6, 12e6, 30e6, 65e6, 80e6, 100e6},
	"customer_address": {1000, 50e3, 250e3, 1e6, 2.5e6, 6e6, 15e6, 32.5e6, 40e6, 50e6},
	"item":             {2000, 18e3, 102e3, 204e3, 264e3, 300e3, 360e3, 402e3, 462e3, 502e3},
	"promotion":        {3, 300, 500, 1000, 1300, 1500, 1800, 2000, 2300, 2500},
	"reason":           {1, 35, 45, 55, 60, 65, 67, 70, 72, 75},
	"store":            {2, 12, 102, 402, 804, 1002, 1350, 1500, 1704, 1902},
	"store_returns":    {11925, 287514, 2875432, 28795080, 86393244, 287999764, 863989652, 2879970104, 8639952111, 28800018820},
	"store_sales":      {120527, 2880404, 28800991, 287997024, 864001869, 2879987999, 8639936081, 28799983563, 86399341874, 287997818084},
	"warehouse":        {1, 5, 10, 15, 17, 20, 22, 25, 27, 30},
	"web_page":         {2, 60, 200, 2040, 2604, 3000, 3600, 4002, 4602, 5004},
	"web_returns":      {1152, 71763, 719217, 7197670, 21599377, 71997522, 216003761, 720020485, 2160007345, 7199904459},
	"web_sales":        {11876, 719384, 7197566, 72001237, 216009853, 720000376, 2159968881, 7199963324, 21600036511, 71999670164},
	"web_site":         {2, 30, 42, 24, 42, 54, 66, 78, 84, 96},
}

var fixed = map[string]int64{
	"customer_demographics":  1920800,
	"date_dim":               73049,
	"household_demographics": 7200,
	"income_band":            20,
	"ship_mode":              20,
	"time_dim":               86400,
}

func parseScale(schema string) (scale, error) {
	name := strings.ToLower(schema)
	n, _ := strconv.ParseUint(strings.TrimPrefix(name, "sf"), 10, 32)
	if s := scale(n); s <= largest && s.String() == name {
		return s, nil
	}
	return 0, sqlerr.New(sqlerr.UndefinedSchema, "schema %q does not exist", schema).
		WithHint("the schemas are tiny, and sf1 to %v", largest)
}

// String returns the name of the scale's schema.
func (s scale) String() string {
	if s == tiny {
		return "tiny"
	}
	return "sf" + strconv.FormatInt(int64(s), 10)
}

// rows returns a table's row count, which is interpolated between the tabulated scales.
func (s scale) rows(table string) int64 {
	if rows, ok := fixed[table]; ok {
		return rows
	}
	if table == "inventory" {
		return inventoryWeeks * entities(s.rows("item")) * s.rows("warehouse")
	}
	counts := growing[table]
	i, exact := slices.BinarySearch(tabulated[:], s)
	if exact {
		return counts[i]
	}
	return counts[i-1] + (counts[i]-counts[i-1])*int64(s-tabulated[i-1])/int64(tabulated[i]-tabulated[i-1])
}
