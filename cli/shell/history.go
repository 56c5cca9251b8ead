package shell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"shoal/node/session"
	"shoal/planner/syntax"
)

// history is the editor's memory, and the file that carries it to the next run.
type history struct {
	editor interface{ AppendHistory(string) }
	path   string
	log    io.Writer
}

func (h *history) load() {
	text, err := os.ReadFile(h.path)
	if !errors.Is(err, fs.ErrNotExist) {
		h.check(err)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, line := range lines[max(0, len(lines)-liner.HistoryLimit):] {
		if line != "" {
			h.editor.AppendHistory(line)
		}
	}
}

// add keeps a script out of the file if it may hold a password.
func (h *history) add(script string) {
	pieces, _ := syntax.Split(script)
	if len(pieces) == 0 {
		return
	}
	line := oneLine(script)
	h.editor.AppendHistory(line)
	if h.path == "" || slices.ContainsFunc(pieces, func(p syntax.Piece) bool { return session.MayHoldSecret(p.Text) }) {
		return
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = fmt.Fprintln(file, line)
		err = errors.Join(err, file.Close())
	}
	h.check(err)
}

func (h *history) check(err error) {
	if err != nil {
		fmt.Fprintln(h.log, "warning: the history is not being saved:", err)
		h.path = ""
	}
}

// oneLine joins the lines of a script, for an editor of one line. It drops the comments that would swallow the rest.
func oneLine(script string) string {
	tokens := regexp.MustCompile(`'[^']*'|"[^"]*"|/\*(?s:.*?)\*/|--.*`)
	script = tokens.ReplaceAllStringFunc(script, func(token string) string {
		if strings.HasPrefix(token, "--") {
			return ""
		}
		return token
	})
	return strings.ReplaceAll(strings.TrimSpace(script), "\n", " ")
}
