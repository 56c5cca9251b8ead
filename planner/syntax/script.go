package syntax

// A Piece is one statement of a script.
type Piece struct {
	Text   string // from its first token to its last, without the semicolon
	Offset int    // of Text in the script, in bytes
}

// Split cuts a script at the semicolons that are outside strings, quoted names
// and comments, and drops the empty statements. It reports whether the last
// piece is incomplete, that is, has no semicolon yet: a shell then reads more,
// while at the end of a file the piece is run as it is.
//
// Split never fails; [Parse] finds what is wrong with a piece.
func Split(script string) (pieces []Piece, incomplete bool) {
	var open At // the statement being read
	for t := nextToken(script, 0); ; t = nextToken(script, t.End) {
		if t.kind != endToken && t.text != ";" {
			if open == (At{}) {
				open = t.At
			}
			open.End = t.End
			continue
		}
		if open != (At{}) {
			pieces = append(pieces, Piece{script[open.Start:open.End], open.Start})
		}
		if t.kind == endToken {
			return pieces, open != At{}
		}
		open = At{}
	}
}
