// Package types defines SQL's types, their single values and their text.
//
// A [Type] and a [Value] are small and comparable with ==. How many bytes a
// value takes in memory is not decided here but by package vector, from the data.
package types

import (
	"fmt"
	"strings"
)

// A Kind is a family of types. Stored and sent types use names, not these numbers.
type Kind uint8

// The kinds. Numeric ones are in the order in which they widen.
const (
	KindUnknown Kind = iota // the type of a bare NULL
	KindBoolean             // 0 or 1
	KindTinyInt
	KindSmallInt
	KindInteger
	KindBigInt
	KindDecimal // the number times 10^Scale
	KindReal    // held as a float64 that a float32 can hold
	KindDouble
	KindChar // held without its trailing spaces
	KindVarchar
	KindVarbinary
	KindDate         // days since 1970-01-01
	KindTimestamp    // microseconds since 1970-01-01 00:00:00, with no zone
	KindTimestampTZ  // an instant and its zone; see [ZoneBits]
	KindTime         // microseconds since midnight
	KindTimeTZ       // a time of day in UTC and its offset; see [ZoneBits]
	KindIntervalDay  // microseconds
	KindIntervalYear // months
	KindJSON         // its text, in the one spelling that json_parse gives
	KindUUID         // 16 bytes
	KindColor        // its name, or #rrggbb
	KindHyperLogLog  // this and the other sketches are held in their stored forms
	KindP4HyperLogLog
	KindSetDigest
	KindTDigest
	KindQDigestBigInt
	KindQDigestReal
	KindQDigestDouble
	KindArray // an [Element] for each item
	KindMap   // elements: a key, its value, the next key, and so on
	KindRow   // an element for each field
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// MaxCharLength is the length of the longest char.
const MaxCharLength = 1 << 16

// ZoneBits is the room for a zone in a value that has one. The value is the integer
// microseconds<<ZoneBits | zone, which may pass 64 bits. Zone 0 is UTC.
const ZoneBits = 12

// A Type is a SQL type. Build one with this package's variables and functions.
type Type struct {
	Kind Kind
	// Precision is a decimal's digits, or the fraction digits of a time or timestamp.
	Precision int8
	// Scale is a decimal's fraction digits.
	Scale int8
	// Length is the most characters in a char or varchar; 0 is unbounded.
	Length int32

	children *children // of a nested type
}

// The types that take no parameters, and the widest of some that do.
var (
	Unknown      = Type{Kind: KindUnknown}
	Boolean      = Type{Kind: KindBoolean}
	TinyInt      = Type{Kind: KindTinyInt}
	SmallInt     = Type{Kind: KindSmallInt}
	Integer      = Type{Kind: KindInteger}
	BigInt       = Type{Kind: KindBigInt}
	Real         = Type{Kind: KindReal}
	Double       = Type{Kind: KindDouble}
	Varchar      = Type{Kind: KindVarchar}
	Varbinary    = Type{Kind: KindVarbinary}
	Date         = Type{Kind: KindDate}
	Timestamp    = TimestampOf(6)
	TimestampTZ  = Type{Kind: KindTimestampTZ, Precision: 6}
	Time         = Type{Kind: KindTime, Precision: 6}
	TimeTZ       = Type{Kind: KindTimeTZ, Precision: 6}
	JSON         = Type{Kind: KindJSON}
	UUID         = Type{Kind: KindUUID}
	Color        = Type{Kind: KindColor}
	IntervalDay  = Type{Kind: KindIntervalDay}
	IntervalYear = Type{Kind: KindIntervalYear}
)

// The sketches, but for those of [QDigest].
var (
	HyperLogLog   = Type{Kind: KindHyperLogLog}
	P4HyperLogLog = Type{Kind: KindP4HyperLogLog}
	SetDigest     = Type{Kind: KindSetDigest}
	TDigest       = Type{Kind: KindTDigest}
)

// QDigest returns qdigest(of), for a bigint, a real or a double.
func QDigest(of Type) Type {
	return Type{Kind: map[Type]Kind{BigInt: KindQDigestBigInt, Real: KindQDigestReal, Double: KindQDigestDouble}[of]}
}

// Decimal returns decimal(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: int8(precision), Scale: int8(scale)}
}

// Char returns char(length).
func Char(length int) Type { return Type{Kind: KindChar, Length: int32(length)} }

// VarcharOf returns varchar(length).
func VarcharOf(length int) Type { return Type{Kind: KindVarchar, Length: int32(length)} }

// TimestampOf returns timestamp(precision).
func TimestampOf(precision int) Type { return Type{Kind: KindTimestamp, Precision: int8(precision)} }

// WithPrecision returns t, a time or a timestamp, with other fraction digits.
func (t Type) WithPrecision(precision int) Type {
	t.Precision = int8(precision)
	return t
}

// IsInteger reports whether t is one of the four integer types.
func (t Type) IsInteger() bool { return t.Kind >= KindTinyInt && t.Kind <= KindBigInt }

// IsFloat reports whether t is real or double.
func (t Type) IsFloat() bool { return t.Kind == KindReal || t.Kind == KindDouble }

// IsNumeric reports whether t is an integer, a decimal or a float.
func (t Type) IsNumeric() bool { return t.Kind >= KindTinyInt && t.Kind <= KindDouble }

// IsText reports whether t is a char or a varchar.
func (t Type) IsText() bool { return t.Kind == KindChar || t.Kind == KindVarchar }

// IsBytes reports whether t's values are held as byte strings.
func (t Type) IsBytes() bool { return t.IsText() || t.Kind == KindVarbinary || t.Kind >= KindJSON }

// IsSketch reports whether t is a HyperLogLog or a digest.
func (t Type) IsSketch() bool { return t.Kind >= KindHyperLogLog && t.Kind <= KindQDigestDouble }

// IsBinary reports whether t's values are shown and sent as bytes.
func (t Type) IsBinary() bool { return t.Kind == KindVarbinary || t.IsSketch() }

// HasQuantiles reports whether t is a tdigest or a qdigest.
func (t Type) HasQuantiles() bool { return t.Kind >= KindTDigest && t.Kind <= KindQDigestDouble }

// HasClock reports whether t is a time or a timestamp, with or without a zone.
func (t Type) HasClock() bool { return t.Kind >= KindTimestamp && t.Kind <= KindTimeTZ }

// HasZone reports whether t is a time or a timestamp with a time zone.
func (t Type) HasZone() bool { return t.Kind == KindTimestampTZ || t.Kind == KindTimeTZ }

const withZone = " with time zone"

var kindNames = [...]string{
	KindUnknown: "unknown", KindBoolean: "boolean", KindTinyInt: "tinyint", KindSmallInt: "smallint",
	KindInteger: "integer", KindBigInt: "bigint", KindDecimal: "decimal", KindReal: "real",
	KindDouble: "double", KindChar: "char", KindVarchar: "varchar", KindVarbinary: "varbinary",
	KindDate: "date", KindTimestamp: "timestamp", KindIntervalDay: "interval day to second",
	KindIntervalYear: "interval year to month", KindTimestampTZ: "timestamp" + withZone,
	KindTime: "time", KindTimeTZ: "time" + withZone, KindJSON: "json", KindUUID: "uuid", KindColor: "color",
	KindHyperLogLog: "HyperLogLog", KindP4HyperLogLog: "P4HyperLogLog", KindSetDigest: "SetDigest", KindTDigest: "tdigest",
	KindQDigestBigInt: "qdigest(bigint)", KindQDigestReal: "qdigest(real)", KindQDigestDouble: "qdigest(double)",
	KindArray: "array", KindMap: "map", KindRow: "row",
}

func (k Kind) String() string { return kindNames[k] }

// String returns t as SQL spells it.
func (t Type) String() string {
	switch {
	case t.Kind == KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.IsNested():
		return t.children.spelling
	case t.HasZone():
		return fmt.Sprintf("%s(%d)%s", strings.TrimSuffix(t.Kind.String(), withZone), t.Precision, withZone)
	case t.HasClock():
		return fmt.Sprintf("%s(%d)", t.Kind, t.Precision)
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Length)
	}
	return t.Kind.String()
}

// A Field is a named column, or a part of a row.
type Field struct {
	Name string
	Type Type
}

// A Schema is the columns of a table or a result, in order.
type Schema []Field
