package tpcds

import (
	"strconv"
	"strings"
)

// A text is a formula that gives a string for each row: the spelling of a number.
type text struct {
	index *number
	// spell appends the string that an index stands for.
	spell func(to []byte, index int64) []byte
}

// list splits words that are separated by commas and any white space around them.
func list(words string) []string {
	items := strings.Split(words, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

// picks returns the word that x indexes.
func (x *number) picks(words ...string) text {
	return text{x, func(to []byte, i int64) []byte { return append(to, words[i]...) }}
}

// cycles returns the listed words in turn as x counts up.
func (x *number) cycles(words string) text {
	items := list(words)
	return x.mod(int64(len(items))).picks(items...)
}

func always(word string) text { return constant(0).picks(word) }

func (x *number) flag() text { return x.picks("N", "Y") }

// numeral returns x in decimal, after a prefix.
func (x *number) numeral(prefix string) text {
	return text{x, func(to []byte, i int64) []byte { return strconv.AppendInt(append(to, prefix...), i, 10) }}
}

// businessKey returns x, which is below 2^32, as sixteen letters: A for a hexadecimal 0, and the low digits first.
func (x *number) businessKey() text {
	return text{x, func(to []byte, i int64) []byte {
		to = append(to, "AAAAAAAA"...)
		for shift := 0; shift < 32; shift += 4 {
			to = append(to, 'A'+byte(i>>shift&15))
		}
		return to
	}}
}

// coined returns a made-up name for x.
func (x *number) coined() text {
	syllables := list(nameSyllables)
	return text{x, func(to []byte, i int64) []byte { return appendSyllables(to, syllables, i) }}
}

// appendSyllables appends a syllable for each decimal digit of x, the lowest first.
func appendSyllables(to []byte, syllables []string, x int64) []byte {
	for ; x > 0; x /= 10 {
		to = append(to, syllables[x%10]...)
	}
	return to
}

// joined returns a, the separator and b. Both have few values, and indexes that count from 0.
func joined(a text, separator string, b text) text {
	radix := b.index.most + 1
	return text{a.index.scale(radix).plus(b.index), func(to []byte, i int64) []byte {
		return b.spell(append(a.spell(to, i/radix), separator...), i%radix)
	}}
}

// oneOf returns any of the listed words, each as likely.
func (d *dice) oneOf(words string) text {
	items := list(words)
	return d.below(int64(len(items))).picks(items...)
}

// mostly is like oneOf, but the earlier a word, the likelier.
func (d *dice) mostly(words string) text {
	items := list(words)
	return d.skewed(int64(len(items))).picks(items...)
}

func (d *dice) person() text { return joined(d.mostly(firstNames), " ", d.mostly(lastNames)) }

// prose returns a sentence with no meaning, of about a quarter of length to length letters.
func (d *dice) prose(length int) text {
	words := list(proseWords)
	return text{d.noise(), func(to []byte, seed int64) []byte {
		start, state := len(to), uint64(seed)
		for end := start + length/4 + int(state%uint64(length*3/4)); len(to) < end; {
			state = mix(state + 1)
			to = append(append(to, words[state%uint64(len(words))]...), ' ')
		}
		to[start], to[len(to)-1] = to[start]-'a'+'A', '.'
		return to
	}}
}
