package tpcds

import (
	"bytes"
	"context"

	"shoal/connectors/connector"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// maxDictionary is the most values of a text that is put out as a dictionary vector.
const maxDictionary = 4096

// A reader generates some columns. A formula that several of them share runs once for each batch.
type reader struct {
	rows    []int64 // the row numbers of the batch
	values  map[*number][]int64
	steps   []step // each after those that it reads
	outputs []output
	batch   vector.Batch
}

type step struct {
	fill func(out []int64, args [][]int64)
	out  []int64
	args [][]int64
}

// An output turns the values of a column's formulas into vectors.
type output struct {
	*column
	values, nulls []int64
	dictionary    *vector.Vector // ends with a NULL if the column is nullable
	buffer        vector.Buffer
	mask          [vector.BatchRows]bool
	word          []byte
}

func newReader(t *table, columns []*column) *reader {
	r := &reader{rows: make([]int64, vector.BatchRows), outputs: make([]output, len(columns))}
	r.values = map[*number][]int64{t.row: r.rows, nil: nil}
	r.batch.Columns = make([]*vector.Vector, len(columns))
	for i, c := range columns {
		o := &r.outputs[i]
		o.column, o.values, o.nulls = c, r.compile(c.index), r.compile(c.null)
		if c.spell != nil && c.domain() <= maxDictionary {
			o.dictionary = o.spellDomain()
		}
	}
	return r
}

// compile adds the steps that compute x, and returns where its values will be.
func (r *reader) compile(x *number) []int64 {
	if values, ok := r.values[x]; ok {
		return values
	}
	s := step{fill: x.fill, out: make([]int64, vector.BatchRows)}
	for _, arg := range x.args {
		s.args = append(s.args, r.compile(arg))
	}
	r.steps, r.values[x] = append(r.steps, s), s.out
	return s.out
}

func (r *reader) Read(ctx context.Context, split connector.Split, out pipeline.Sink) error {
	from, to, err := span(split)
	for ; from < to && err == nil; from += vector.BatchRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows := r.rows[:min(to-from, vector.BatchRows)]
		for i := range rows {
			rows[i] = from + int64(i)
		}
		err = out.Push(r.generate(len(rows)))
	}
	return err
}

// generate returns the batch of the first n of r.rows.
func (r *reader) generate(n int) *vector.Batch {
	for _, s := range r.steps {
		for i, arg := range s.args {
			s.args[i] = arg[:n]
		}
		s.fill(s.out[:n], s.args)
	}
	for i := range r.outputs {
		r.batch.Columns[i] = r.outputs[i].vector(n)
	}
	r.batch.Len = n
	return &r.batch
}

// domain returns how many values lie within the bounds of the column's index.
func (c *column) domain() int64 { return c.index.most - c.index.least + 1 }

func (o *output) vector(n int) (v *vector.Vector) {
	values := o.values[:n]
	switch {
	case o.dictionary != nil:
		return o.encode(values)
	case o.spell != nil:
		v = o.buffer.AllocBytes(o.Type, 0, 0)
		for _, index := range values {
			o.buffer.AppendBytes(o.spelling(index))
		}
	default:
		v = o.buffer.Widen(vector.Of(o.Type, values, nil), nil, vector.Narrowest(o.index.least, o.index.most))
	}
	if o.nulls != nil {
		v.Nulls = o.mask[:n]
		mask := vector.NullBytes(v.Nulls)
		for i := range mask {
			mask[i] = uint8(o.nulls[i])
		}
	}
	return v
}

func (o *output) encode(indexes []int64) *vector.Vector {
	v := o.buffer.AllocCodes(o.dictionary, len(indexes))
	for i, index := range indexes {
		v.Codes[i] = int32(index - o.index.least)
		if o.nulls != nil && o.nulls[i] != 0 {
			v.Codes[i] = int32(o.dictionary.Len - 1)
		}
	}
	return v
}

func (o *output) spellDomain() *vector.Vector {
	b := new(vector.Buffer)
	v := b.AllocBytes(o.Type, 0, 0)
	for index := o.index.least; index <= o.index.most; index++ {
		b.AppendBytes(o.spelling(index))
	}
	if o.null != nil {
		b.AppendBytes()
		b.AllocNulls()[v.Len-1] = true
	}
	return v
}

// spelling returns the text of an index, cut to the column's length. It is valid until the next call.
func (o *output) spelling(index int64) []byte {
	o.word = o.spell(o.word[:0], index)
	return bytes.TrimRight(o.word[:min(len(o.word), int(o.Type.Length))], " ")
}
