package tpcds

import (
	"fmt"
	"strconv"
	"strings"

	"shoal/catalog/types"
)

type county struct {
	name, state     string
	gmtOffset, area int64 // area is the first digit of a ZIP code
}

func parseCounties() (all []county) {
	for line := range strings.Lines(counties) {
		fields := strings.SplitN(line, " ", 4)
		offset, _ := strconv.ParseInt(fields[1], 10, 64)
		for _, name := range list(fields[3]) {
			if !strings.HasSuffix(name, "Parish") && !strings.HasSuffix(name, "Borough") {
				name += " County"
			}
			all = append(all, county{name, fields[0], offset, int64(fields[2][0] - '0')})
		}
	}
	return all
}

// premises declares the address of one of the company's own buildings. The fewer
// they are, the closer together: a small company has them all in one county.
func (t *table) premises(d *dice, streetNumber types.Type) {
	t.address(d, streetNumber, 1+t.rows/32, 2+t.rows/16)
}

// address declares the ten columns of an address, in one of the first so many counties and cities.
func (t *table) address(d *dice, streetNumber types.Type, countyLimit, cityLimit int64) {
	places, towns := parseCounties(), list(cities)
	place, town := d.skewed(min(countyLimit, int64(len(places)))), d.skewed(min(cityLimit, int64(len(towns))))
	names, states := make([]string, len(places)), make([]string, len(places))
	for i, p := range places {
		names[i], states[i] = p.name, p.state
	}
	area := place.tabulate(func(i int64) int64 { return places[i].area })

	t.add("street_number", streetNumber, d.between(1, 1000).numeral(""))
	t.varchar("street_name", 60, joined(d.mostly(streetNames), " ", d.mostly(", "+streetNames)))
	t.char("street_type", 15, d.oneOf(streetTypes))
	t.char("suite_number", 10, d.below(50).scale(10).numeral("Suite "))
	t.varchar("city", 60, town.picks(towns...))
	t.varchar("county", 30, place.picks(names...))
	t.char("state", 2, place.picks(states...))
	t.char("zip", 10, text{town.scale(10).plus(area), func(to []byte, i int64) []byte {
		return fmt.Appendf(to, "%d%04d", i%10, mix(uint64(i/10+1))%10000)
	}})
	t.varchar("country", 20, always("United States"))
	t.decimal("gmt_offset", 5, place.tabulate(func(i int64) int64 { return 100 * places[i].gmtOffset }))
}
