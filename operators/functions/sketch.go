package functions

import (
	"cmp"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate/centroid"
	"shoal/operators/aggregate/hyperloglog"
	"shoal/operators/aggregate/minhash"
	"shoal/operators/vector"
)

func sketchFunctions() []function {
	all := []function{
		{is: "empty_approx_set() HyperLogLog", does: "Gives the sketch of no values.", run: emptyApproxSet},
		{is: "cardinality(HyperLogLog) bigint", does: "Estimates how many different values a sketch has seen.", run: map1(estimate)},
		{is: "cardinality(SetDigest) bigint", run: map1(setCardinality)},
		{is: "intersection_cardinality(SetDigest, SetDigest) bigint", run: compareSets(minhash.Intersection),
			does: "Estimates how many values are in both sets, exactly if each has fewer than 8,192."},
		{is: "jaccard_index(SetDigest, SetDigest) double", run: compareSets(minhash.Jaccard),
			does: "Estimates the share of the union that is in both sets, from a sample no larger than the smaller set."},
		{is: "hash_counts(SetDigest) map(bigint, smallint)", run: build1(hashCounts),
			does: "Maps the least 8,192 hashes of the values to how often each was seen, up to 32,767."},
		{is: "value_at_quantile(tdigest, double) double", run: map2(valueAtQuantile),
			does: "Estimates the value below which a share of the values lies, given from 0 to 1."},
		{is: "values_at_quantiles(tdigest, array(double)) array(double)", run: build2(valuesAtQuantiles),
			does: "Gives value_at_quantile for each of the shares."},
	}
	does := "Estimates the share of the values that lies below one, or gives NULL if that is outside their range."
	for _, t := range []string{"bigint", "real", "double"} {
		all = append(all,
			function{is: "value_at_quantile(qdigest(" + t + "), double) " + t, run: map2(valueAtQuantile)},
			function{is: "values_at_quantiles(qdigest(" + t + "), array(double)) array(" + t + ")", run: build2(valuesAtQuantiles)},
			function{is: "quantile_at_value(qdigest(" + t + "), " + t + ") double", run: map2(quantileAtValue), does: does})
		does = ""
	}
	for i := range all {
		all[i].fails = always
	}
	return all
}

// sketchCast converts to or from a sketch. Bytes are checked on their way in.
func sketchCast(from, to types.Type) cast {
	switch {
	case to == types.Varbinary, from == types.P4HyperLogLog && to == types.HyperLogLog:
		return cast{run: identity, safe: true, relabels: true}
	case to == types.P4HyperLogLog && (from == types.Varbinary || from == types.HyperLogLog):
		return cast{run: build1(toDense)}
	case from == types.Varbinary:
		return cast{run: map1(checkSketch)}
	}
	return cast{}
}

func checkSketch(c *Call, stored string) (_ string, err error) {
	switch c.result {
	case types.HyperLogLog:
		_, err = hyperloglog.Parse(types.BytesOf(stored))
	case types.SetDigest:
		_, err = minhash.Parse(types.BytesOf(stored))
	default:
		err = remembered[centroid.Digest](c).Parse(types.BytesOf(stored), c.result)
	}
	return stored, err
}

func toDense(_ *Call, out []byte, stored string) ([]byte, error) {
	s, err := hyperloglog.Parse(types.BytesOf(stored))
	if err != nil {
		return nil, err
	}
	return s.Dense().Append(out), nil
}

func emptyApproxSet(c *Call) (*vector.Vector, error) {
	return buildEach(c, func(out []byte, _ int) ([]byte, error) {
		return hyperloglog.Empty(nil, hyperloglog.SetPrecision).Append(out), nil
	})
}

func estimate(_ *Call, stored string) (int64, error) {
	s, err := hyperloglog.Parse(types.BytesOf(stored))
	if err != nil {
		return 0, err
	}
	return s.Estimate(), nil
}

func setCardinality(_ *Call, stored string) (int64, error) {
	d, err := minhash.Parse(types.BytesOf(stored))
	return d.Cardinality(), err
}

func compareSets[R scalar](f func(a, b minhash.Digest) R) kernel {
	return map2(func(_ *Call, first, second string) (result R, _ error) {
		a, errA := minhash.Parse(types.BytesOf(first))
		b, errB := minhash.Parse(types.BytesOf(second))
		if err := cmp.Or(errA, errB); err != nil {
			return result, err
		}
		return f(a, b), nil
	})
}

func hashCounts(_ *Call, out []byte, stored string) ([]byte, error) {
	d, err := minhash.Parse(types.BytesOf(stored))
	for _, e := range d.Entries {
		out = types.AppendInt(types.AppendInt(out, e.Hash), e.Count)
	}
	return out, err
}

// A parsedDigest is the last digest that a call has read, which the next row often repeats.
type parsedDigest struct {
	centroid.Digest
	stored []byte
}

func parseDigest(c *Call, stored string) (*centroid.Digest, error) {
	last := remembered[parsedDigest](c)
	if len(last.stored) == 0 || string(last.stored) != stored {
		last.stored = last.stored[:0]
		if err := last.Parse(types.BytesOf(stored), c.params[0]); err != nil {
			return nil, err
		}
		last.stored = append(last.stored, stored...)
	}
	return &last.Digest, nil
}

// appendQuantile appends an element of type t.
func appendQuantile(c *Call, out []byte, d *centroid.Digest, t types.Type, share float64) ([]byte, error) {
	switch {
	case !(share >= 0 && share <= 1):
		return nil, sqlerr.New(sqlerr.InvalidArgument, "a quantile must be from 0 to 1, not %v", share)
	case c.params[0] == types.TDigest:
		return centroid.AppendNumber(out, t, centroid.Quantile(d.Points, d.Least, d.Greatest, share)), nil
	}
	return centroid.AppendNumber(out, t, d.Step(share)), nil
}

func valueAtQuantile(c *Call, stored string, share float64) (types.Element, error) {
	d, err := parseDigest(c, stored)
	if err != nil {
		return "", err
	}
	element, err := appendQuantile(c, nil, d, c.result, share)
	return types.Element(types.Borrow(element)), err
}

func valuesAtQuantiles(c *Call, out []byte, stored, shares string) ([]byte, error) {
	d, err := parseDigest(c, stored)
	if err != nil {
		return nil, err
	}
	for share := range types.Elements(shares) {
		if share.IsNull() {
			return nil, sqlerr.New(sqlerr.InvalidArgument, "a quantile must not be NULL")
		}
		if out, err = appendQuantile(c, out, d, c.result.Child(0), share.Float()); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func quantileAtValue(c *Call, stored string, value types.Element) (float64, error) {
	d, err := parseDigest(c, stored)
	if err != nil {
		return 0, err
	}
	x := value.Value().Float
	if c.params[1].IsInteger() {
		x = float64(value.Int())
	}
	return d.ShareBelow(x), nullUnless(x >= d.Least && x <= d.Greatest)
}
