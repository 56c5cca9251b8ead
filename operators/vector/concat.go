package vector

// Concat returns the rows of parts, which are of one type, one after another.
// It keeps their dictionary if they all share one, and is otherwise flat.
// Strings must come to less than 4 GiB.
func (b *Buffer) Concat(parts []*Vector) *Vector {
	n, layout, dict, nullable := 0, Int8, parts[0].Dict, false
	for _, part := range parts {
		n, layout, nullable = n+part.Len, max(layout, part.Layout), nullable || part.MayHaveNulls()
		if part.Dict != dict {
			dict = nil
		}
	}
	if dict != nil {
		codes := b.AllocCodes(dict, n).Codes
		for _, part := range parts {
			codes = codes[copy(codes, part.Codes):]
		}
		return &b.vec
	}
	if layout == Bytes {
		b.concatBytes(parts)
	} else {
		data := b.Alloc(parts[0].Type, layout, n).Data
		for _, part := range parts {
			size := part.Len * layout.Width()
			values, rows := b.resolve(part, nil)
			convert(data[:size], layout, values, rows)
			data = data[size:]
		}
	}
	if nullable {
		nulls := b.AllocNulls()
		for _, part := range parts {
			b.NullsOf(nulls[:part.Len], part, nil)
			nulls = nulls[part.Len:]
		}
	}
	return &b.vec
}

func (b *Buffer) concatBytes(parts []*Vector) {
	b.AllocBytes(parts[0].Type, 0, 0)
	for _, part := range parts {
		for row := range part.Len {
			values, i := part.Resolve(row)
			b.AppendBytes(values.Bytes(i))
		}
	}
}
