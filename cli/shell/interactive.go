package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"shoal/planner/syntax"
)

const help = `End a statement with a semicolon. Ctrl-C cancels it, Ctrl-R searches the history, Ctrl-D or "exit" leaves.
To look around: SHOW CATALOGS; SHOW SCHEMAS; SHOW TABLES; DESCRIBE name; USE catalog.schema; SHOW FUNCTIONS; SHOW SESSION;`

// Interact reads statements from the terminal until the user leaves or ctx ends.
// It remembers them in historyFile, if that is not empty.
func (c *Console) Interact(ctx context.Context, historyFile string) error {
	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	past := &history{editor: editor, path: historyFile, log: c.Log}
	past.load()
	c.Timing = true
	fmt.Fprintln(c.Log, `Type "help" for help.`)

	for {
		script, err := read(ctx, editor)
		switch command := command(script); {
		case errors.Is(err, liner.ErrPromptAborted):
		case errors.Is(err, io.EOF), ctx.Err() != nil:
			fmt.Fprintln(c.Log)
			return nil
		case err != nil:
			return err
		case command == "help":
			fmt.Fprintln(c.Log, help)
		case command != "":
			return nil
		default:
			past.add(script)
			running, stop := signal.NotifyContext(ctx, os.Interrupt)
			if err := c.Script(running, script); err != nil {
				Report(c.Log, err)
			}
			stop()
		}
	}
}

// command returns the shell's own command that text is, or "".
func command(text string) string {
	if word := strings.ToLower(strings.Trim(text, " \t\n;")); slices.Contains([]string{"help", "exit", "quit", `\q`}, word) {
		return word
	}
	return ""
}

// read returns lines up to a command or a semicolon that ends a statement.
func read(ctx context.Context, editor *liner.State) (script string, err error) {
	type entry struct {
		line string
		err  error
	}
	for prompt := "shoal> "; ; prompt = "    -> " {
		entered := make(chan entry, 1)
		go func() { // the editor cannot be interrupted, so a termination leaves it behind
			line, err := editor.Prompt(prompt)
			entered <- entry{line, err}
		}()
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case e := <-entered:
			script += e.line + "\n"
			if _, incomplete := syntax.Split(script); e.err != nil || !incomplete || command(script) != "" {
				return script, e.err
			}
		}
	}
}
