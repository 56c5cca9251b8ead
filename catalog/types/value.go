package types

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"uuid"
)

// A Value is one value of a type that is known from its context. It serves
// literals, statistics and display; rows are computed in vectors.
type Value struct {
	Null  bool
	Int   Int128  // every type but floats and byte strings
	Float float64 // real and double
	Bytes string  // the types for which [Type.IsBytes] holds
}

// Null is the NULL of any type.
var Null = Value{Null: true}

// IntValue returns the value that is held as the integer x.
func IntValue(x int64) Value { return Value{Int: Int128Of(x)} }

// BoolValue returns a boolean value.
func BoolValue(b bool) Value {
	if b {
		return IntValue(1)
	}
	return IntValue(0)
}

// FloatValue returns a real or double value.
func FloatValue(x float64) Value { return Value{Float: x} }

// StringValue returns a char, varchar or varbinary value.
func StringValue(s string) Value { return Value{Bytes: s} }

// Compare orders two values of one type as a sort does: NaN after every
// number, and NULL after everything.
func Compare(a, b Value) int {
	if a.Null || b.Null {
		return BoolValue(a.Null).Int.Cmp(BoolValue(b.Null).Int)
	}
	return cmp.Or(a.Int.Cmp(b.Int), CompareFloats(a.Float, b.Float), strings.Compare(a.Bytes, b.Bytes))
}

// CompareFloats orders NaN last and equal to itself, and -0 equal to 0.
func CompareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

// Units of the temporal types.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerDay    = 86_400 * MicrosPerSecond
)

// Format returns v, a value of type t, as results show it.
func (t Type) Format(v Value) string {
	if v.Null {
		return "NULL"
	}
	if t.IsBinary() {
		return fmt.Sprintf("% x", v.Bytes)
	}
	n := v.Int.Int64()
	switch t.Kind {
	case KindBoolean:
		return strconv.FormatBool(n != 0)
	case KindDecimal:
		return string(AppendDecimal(nil, v.Int, int(t.Scale)))
	case KindReal:
		return formatFloat(v.Float, 32)
	case KindDouble:
		return formatFloat(v.Float, 64)
	case KindChar:
		return v.Bytes + strings.Repeat(" ", max(0, int(t.Length)-utf8.RuneCountInString(v.Bytes)))
	case KindVarchar, KindJSON, KindColor:
		return v.Bytes
	case KindUUID:
		return string(AppendUUID(nil, v.Bytes))
	case KindArray, KindMap, KindRow:
		return t.formatNested(v)
	case KindDate, KindTimestamp, KindTimestampTZ, KindTime, KindTimeTZ:
		return string(t.AppendClock(nil, v.Int))
	case KindIntervalDay:
		micros := v.Int.Abs().Lo
		clock := time.UnixMicro(int64(micros % MicrosPerDay)).UTC().Format("15:04:05.000000")
		return fmt.Sprintf("%s%d %s", sign(v.Int), micros/MicrosPerDay, strings.TrimSuffix(clock, "000"))
	case KindIntervalYear:
		months := v.Int.Abs().Lo
		return fmt.Sprintf("%s%d-%d", sign(v.Int), months/12, months%12)
	}
	return strconv.FormatInt(n, 10)
}

func sign(x Int128) string {
	if x.Hi < 0 {
		return "-"
	}
	return ""
}

// AppendDecimal appends x / 10^scale with all of its places.
func AppendDecimal(to []byte, x Int128, scale int) []byte {
	to, x = append(to, sign(x)...), x.Abs()
	digits := strconv.AppendUint(make([]byte, 0, 40), x.Lo, 10)
	if x.Hi != 0 {
		digits = append(digits[:0], x.Big().String()...)
	}
	for range scale + 1 - len(digits) {
		to = append(to, '0')
	}
	if to = append(to, digits...); scale == 0 {
		return to
	}
	return slices.Insert(to, len(to)-scale, '.')
}

// AppendUUID appends the text of a uuid's 16 bytes.
func AppendUUID(to []byte, id string) []byte {
	to, _ = uuid.UUID(BytesOf(id)).AppendText(to)
	return to
}

// formatFloat gives the shortest text that reads back as x, and never looks like an integer.
func formatFloat(x float64, bitSize int) string {
	if magnitude := max(x, -x); x != 0 && (magnitude < 1e-5 || magnitude >= 1e16) {
		text := strconv.FormatFloat(x, 'E', -1, bitSize)
		if strings.HasSuffix(text, "Inf") {
			return strings.TrimPrefix(text, "+") + "inity"
		}
		return text
	}
	text := strconv.FormatFloat(x, 'f', -1, bitSize)
	if !strings.ContainsAny(text, ".N") {
		text += ".0"
	}
	return text
}
