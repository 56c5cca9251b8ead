package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/alp"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/format"

	"shoal/operators/vector"
)

// A valueDecoder turns the values of a page, which has no room for NULLs, into a flat vector.
// Plain numbers, the usual case, are not copied.
type valueDecoder struct {
	stored              vector.Vector
	data                []byte
	offsets             []uint32
	integers            []int32
	deltas, prefixes    []int64
	runs                hybrid
	converted, finished vector.Buffer
	// reserve is asked for the memory that [footprint] cannot foresee. Plain values need none.
	reserve func(bytes int) error
}

var errTooFewValues = errors.New("a page has another number of values than its header gives")

// decode returns a vector of count values that lasts as long as data, and until the next call. It may overwrite data.
func (d *valueDecoder) decode(c *Column, encoding format.Encoding, data []byte, count int) (v *vector.Vector, err error) {
	d.stored = vector.Vector{Type: c.Type, Len: count}
	switch c.physical {
	case format.Boolean:
		err = d.decodeBooleans(encoding, data, count)
	case format.ByteArray:
		err = d.decodeStrings(encoding, data, count)
	default:
		err = d.decodeFixed(c, encoding, data, count)
	}
	if err != nil {
		return nil, err
	}
	if v, err = c.convert(&d.converted, &d.stored); err != nil {
		return nil, err
	}
	return c.finish(&d.finished, v)
}

// footprint estimates the memory that decode takes.
func footprint(c *Column, encoding format.Encoding, size, count int) int {
	if encoding == format.Plain && c.form == asStored && c.Type.IsNumeric() {
		return 0
	}
	if encoding == format.DeltaByteArray {
		size += 16 * count
	}
	return size + count*(8+c.width)
}

func (d *valueDecoder) decodeBooleans(encoding format.Encoding, data []byte, count int) error {
	switch encoding {
	case format.Plain:
		if count > 8*len(data) {
			return errTooFewValues
		}
		d.data = vector.Resized(d.data, count)
		for i := range d.data {
			d.data[i] = data[i/8] >> (i % 8) & 1
		}
		d.stored.Layout, d.stored.Data = vector.Int8, d.data
	case format.RLE:
		runs, _, err := cutPrefixed(data)
		if err == nil {
			err = d.runs.parse(runs, 1, count)
		}
		if err != nil {
			return err
		}
		d.integers = d.runs.unpack(d.integers, 0, count)
		d.stored.Layout, d.stored.Data = vector.Int32, unsafecast.Slice[byte](d.integers)
	default:
		return unsupported("the encoding %v of booleans", encoding)
	}
	return nil
}

// cutPrefixed splits data after as many bytes as its first four count.
func cutPrefixed(data []byte) (head, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil, errRuns
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

func (d *valueDecoder) decodeStrings(encoding format.Encoding, data []byte, count int) (err error) {
	switch encoding {
	case format.Plain:
		d.stored.Data, err = d.decodePlainStrings(data, count)
	case format.DeltaLengthByteArray, format.DeltaByteArray:
		err = d.decodeDeltaStrings(data, count, encoding == format.DeltaByteArray)
		d.stored.Data = d.data
	default:
		return unsupported("the encoding %v of byte arrays", encoding)
	}
	d.stored.Layout, d.stored.Offsets = vector.Bytes, d.offsets
	return err
}

// decodePlainStrings takes the lengths out from between the strings, in place, and returns the strings.
func (d *valueDecoder) decodePlainStrings(data []byte, count int) ([]byte, error) {
	// Most strings are short: one move of a fixed size beats a call to memmove, once there is a gap for its excess.
	const short = 48
	if count > len(data)/4 {
		return nil, errTooFewValues
	}
	offsets := vector.Resized(d.offsets, count+1)
	from, to := 0, 0
	for i := range count {
		if len(data)-from < 4 {
			return nil, errTooFewValues
		}
		length := int(binary.LittleEndian.Uint32(data[from:]))
		switch from += 4; {
		case length <= short && from+short <= len(data) && to+short <= from:
			chunk := [short]byte(data[from:])
			*(*[short]byte)(data[to:]) = chunk
		case length <= len(data)-from:
			copy(data[to:], data[from:from+length])
		default:
			return nil, errTooFewValues
		}
		offsets[i] = uint32(to)
		from, to = from+length, to+length
	}
	offsets[count], d.offsets = uint32(to), offsets
	return data[:to], nil
}

func (d *valueDecoder) decodeFixed(c *Column, encoding format.Encoding, data []byte, count int) (err error) {
	if encoding != format.Plain {
		if data, err = d.toPlain(c, encoding, data, count); err != nil {
			return err
		}
	}
	if len(data) < count*c.width {
		return errTooFewValues
	}
	d.stored.Data = data[:count*c.width]
	switch c.physical {
	case format.Int32, format.Float:
		d.stored.Layout = vector.Int32
	case format.Int64:
		d.stored.Layout = vector.Int64
	case format.Double:
		d.stored.Layout = vector.Float64
	default:
		d.offsets = vector.Resized(d.offsets, count+1)
		for i := range d.offsets {
			d.offsets[i] = uint32(i * c.width)
		}
		d.stored.Layout, d.stored.Offsets = vector.Bytes, d.offsets
	}
	return nil
}

// toPlain undoes one of the rarer encodings of fixed-width values.
func (d *valueDecoder) toPlain(c *Column, encoding format.Encoding, data []byte, count int) (plain []byte, err error) {
	var streams bytestreamsplit.Encoding
	split, packed := encoding == format.ByteStreamSplit, encoding == format.DeltaBinaryPacked
	switch {
	case split && len(data) != count*c.width:
		return nil, errTooFewValues
	case split && c.width == 4:
		d.data, err = decodeInto(d.data, data, streams.DecodeFloat)
	case split && c.width == 8:
		d.data, err = decodeInto(d.data, data, streams.DecodeDouble)
	case split:
		d.data, err = streams.DecodeFixedLenByteArray(d.data, data, c.width)
	case encoding == format.ALP && (c.physical == format.Float || c.physical == format.Double):
		// Its decoder allocates for the count in its header.
		if len(data) < 7 || int(binary.LittleEndian.Uint32(data[3:])) != count {
			return nil, errTooFewValues
		}
		if c.physical == format.Float {
			d.data, err = decodeInto(d.data, data, new(alp.Encoding).DecodeFloat)
		} else {
			d.data, err = decodeInto(d.data, data, new(alp.Encoding).DecodeDouble)
		}
	case packed && (c.physical == format.Int32 || c.physical == format.Int64):
		if d.deltas, _, err = cutDeltas(d.deltas, data, count); c.physical == format.Int32 {
			narrow := unsafecast.Slice[int32](d.deltas)
			for i, x := range d.deltas {
				narrow[i] = int32(x)
			}
		}
		return unsafecast.Slice[byte](d.deltas), err
	case encoding == format.DeltaByteArray && c.physical == format.FixedLenByteArray:
		err = d.decodeDeltaStrings(data, count, true)
		for i := 0; i <= count && err == nil; i++ {
			if int(d.offsets[i]) != i*c.width {
				err = errDeltas
			}
		}
	default:
		return nil, unsupported("the encoding %v of %v", encoding, c.physical)
	}
	return d.data, err
}

func decodeInto[T any](reuse, data []byte, decode func([]T, []byte) ([]T, error)) ([]byte, error) {
	values, err := decode(unsafecast.Slice[T](reuse), data)
	return unsafecast.Slice[byte](values), err
}
