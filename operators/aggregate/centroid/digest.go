package centroid

import (
	"bytes"
	"encoding/binary"
	"math"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
)

// A Digest is a value of tdigest or qdigest. It has at least one point.
type Digest struct {
	Least, Greatest float64
	Size            int32
	Points          []Point
}

// A stored digest is its type's tag, and then, little-endian: the least and the greatest value, half of the size, the total
// weight, a 32-bit count of points, their means and their weights. For tdigest that is Trino's form, from its library Airlift.
// Trino's qdigest is a tree, which also begins with 0. Shoal's begins with Q, a version and the type of its values.
var tags = map[types.Kind]string{
	types.KindTDigest: "\x00", types.KindQDigestBigInt: "Q\x01b", types.KindQDigestReal: "Q\x01r", types.KindQDigestDouble: "Q\x01d",
}

const headerBytes = 4*8 + 4

// Append appends the stored form of d as a value of type t.
func (d *Digest) Append(to []byte, t types.Type) []byte {
	to = append(to, tags[t.Kind]...)
	put := func(x float64) { to = binary.LittleEndian.AppendUint64(to, math.Float64bits(x)) }
	for _, x := range [...]float64{d.Least, d.Greatest, float64(d.Size) / 2, weightOf(d.Points)} {
		put(x)
	}
	to = binary.LittleEndian.AppendUint32(to, uint32(len(d.Points)))
	for _, p := range d.Points {
		put(d.clamp(p.Mean))
	}
	for _, p := range d.Points {
		put(p.Weight)
	}
	return to
}

// clamp undoes the rounding that may take a mean past the values.
func (d *Digest) clamp(mean float64) float64 { return min(max(mean, d.Least), d.Greatest) }

// Parse is the inverse of [Digest.Append]. It checks every byte, and reuses the memory of d.
func (d *Digest) Parse(stored []byte, t types.Type) error {
	const rounding, mostWeight = 1e-9, 1e200
	invalid := func(why string) error { return sqlerr.New(sqlerr.InvalidCast, "not a valid %s: %s", t, why) }
	body, ok := bytes.CutPrefix(stored, []byte(tags[t.Kind]))
	switch {
	case !ok && bytes.HasPrefix(stored, []byte{0}):
		return invalid("it begins as Trino's qdigest does, which Shoal cannot read")
	case !ok:
		return invalid("it is of another type, or of an unknown format")
	case len(body) < headerBytes || int64(len(body)) != headerBytes+16*int64(binary.LittleEndian.Uint32(body[headerBytes-4:])):
		return invalid("its length is not what its header says")
	}
	get := func(at int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(body[at:])) }
	least, greatest, size, total := get(0), get(8), 2*get(16), get(24)
	slack, half := rounding*max(math.Abs(least), math.Abs(greatest)), (len(body)-headerBytes)/2
	*d = Digest{least, greatest, int32(min(max(size, DefaultSize), MostSize)), d.Points[:0]}
	ok = least <= greatest && slack <= math.MaxFloat64 && size > 0 && total >= 1 && total <= mostWeight
	for at := headerBytes; at < headerBytes+half; at += 8 {
		p := Point{d.clamp(get(at)), get(at + half)}
		ok = ok && math.Abs(p.Mean-get(at)) <= slack && p.Weight >= 1
		d.Points = append(d.Points, p)
	}
	if !ok || math.Abs(weightOf(d.Points)-total) > 1000*rounding*total {
		return invalid("its points do not agree with its range and its weight")
	}
	Sort(d.Points)
	return nil
}

// Step is like [Quantile], but takes each point as a value that repeats, as a qdigest does.
func (d *Digest) Step(share float64) float64 {
	wanted, before := share*weightOf(d.Points), 0.0
	for _, p := range d.Points {
		if before += p.Weight; before > wanted {
			return p.Mean
		}
	}
	return d.Greatest
}

// ShareBelow returns the share of the weight that lies below x.
func (d *Digest) ShareBelow(x float64) float64 {
	below := 0
	for below < len(d.Points) && d.Points[below].Mean < x {
		below++
	}
	return weightOf(d.Points[:below]) / weightOf(d.Points)
}

// AppendNumber appends the element of a bigint, a real or a double that is nearest to x.
func AppendNumber(to []byte, t types.Type, x float64) []byte {
	switch {
	case t == types.Real:
		return types.AppendFloat(to, float64(float32(x)))
	case t == types.Double:
		return types.AppendFloat(to, x)
	case x >= math.MaxInt64:
		return types.AppendInt(to, math.MaxInt64)
	}
	return types.AppendInt(to, int64(math.Round(max(x, math.MinInt64))))
}
