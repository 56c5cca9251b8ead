// Package shell runs scripts and interactive sessions, embedded or remote alike.
//
// Result rows go to one stream and all else to another. Start at [Console].
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"shoal/catalog/sqlerr"
	"shoal/cli/format"
	shoal "shoal/clients/go"
	"shoal/planner/syntax"
)

// A Conn is a session: a [shoal.Client] or an [Embedded].
type Conn interface {
	Run(ctx context.Context, sql string, parameters []string, out shoal.Receiver) (shoal.Outcome, error)
	Close() error
}

// A Console runs statements and prints what comes of them.
type Console struct {
	Conn     Conn
	Format   format.Format
	Out, Log io.Writer
	Terminal bool // Out is one
	Timing   bool

	results int
}

// ErrParameters means that a script was given more or fewer parameters than it has.
var ErrParameters = errors.New("the number of parameters is wrong")

// Script runs statements until one fails. They take the parameters in order.
func (c *Console) Script(ctx context.Context, script string, parameters ...string) error {
	pieces, _ := syntax.Split(script)
	counts, err := countParameters(pieces, len(parameters))
	if err != nil {
		return err
	}
	for i, piece := range pieces {
		if err := c.statement(ctx, piece.Text, parameters[:counts[i]]); err != nil {
			return relocate(err, script[:piece.Offset])
		}
		parameters = parameters[counts[i]:]
	}
	return nil
}

// countParameters stops at a statement that does not parse, as the script will.
func countParameters(pieces []syntax.Piece, given int) ([]int, error) {
	counts, total, complete := make([]int, len(pieces)), 0, true
	for i := 0; i < len(pieces) && given > 0 && complete; i++ {
		_, n, err := syntax.Parse(pieces[i].Text)
		if complete = err == nil; complete {
			counts[i], total = n, total+n
		}
	}
	if total > given || complete && total < given {
		return nil, fmt.Errorf("%w: the statements have %d, and --param gives %d", ErrParameters, total, given)
	}
	return counts, nil
}

// relocate counts an error's position from the start of the script, given the text before its statement.
func relocate(err error, before string) error {
	e := *sqlerr.From(err)
	if e.Line == 0 {
		return err
	}
	if e.Line == 1 {
		e.Column += utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	}
	e.Line += strings.Count(before, "\n")
	return &e
}

func (c *Console) statement(ctx context.Context, sql string, parameters []string) error {
	began, r := time.Now(), &result{console: c}
	outcome, err := c.Conn.Run(ctx, sql, parameters, r)
	if err == nil && r.writer != nil {
		err = r.writer.Close()
	}
	if err != nil {
		return err
	}
	if outcome.Warning != "" {
		fmt.Fprintln(c.Log, "warning:", format.Printable(outcome.Warning))
	}
	var notes []string
	if outcome.Written >= 0 {
		notes = append(notes, format.Count(outcome.Written)+" written")
	} else if c.Timing && r.writer != nil {
		notes = append(notes, format.Count(r.rows))
	}
	if c.Timing {
		notes = append(notes, fmt.Sprintf("%.3f s", time.Since(began).Seconds()))
	}
	if notes != nil {
		fmt.Fprintf(c.Log, "(%s)\n", strings.Join(notes, ", "))
	}
	return nil
}

// result is a [shoal.Receiver].
type result struct {
	console *Console
	writer  format.Writer
	rows    int64
}

func (r *result) Begin(schema *arrow.Schema) (err error) {
	c := r.console
	if c.results++; c.results > 1 && c.Format == format.Parquet {
		return errors.New("a Parquet file holds one result, and this is the second")
	}
	r.writer, err = c.Format.New(c.Out, schema, c.Terminal)
	return err
}

func (r *result) Write(record arrow.RecordBatch) error {
	r.rows += record.NumRows()
	return r.writer.Write(record)
}

// Report prints an error, which may quote any text, so that it cannot drive the terminal.
func Report(log io.Writer, err error) {
	lines := strings.Split(err.Error(), "\n")
	for i := range lines {
		lines[i] = format.Printable(lines[i])
	}
	fmt.Fprintln(log, "error:", strings.Join(lines, "\n"))
}
