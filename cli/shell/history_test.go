package shell

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

type editor []string

func (e *editor) AppendHistory(line string) { *e = append(*e, line) }

func TestHistoryOutlivesTheShellWithoutSecrets(t *testing.T) {
	var first, second editor
	path := filepath.Join(t.TempDir(), "history")
	h := &history{editor: &first, path: path, log: os.Stderr}
	h.load()
	for _, script := range []string{
		"SELECT '--', -- it's a comment\n2;\n",
		"\n",
		"SELECT 1; CREATE CATALOG c USING x WITH (password = 'hunter2');\n",
		"CREAT CATALOG c USING x WITH (password = 'hunter2');\n",
	} {
		h.add(script)
	}
	(&history{editor: &second, path: path, log: os.Stderr}).load()
	if len(first) != 3 || !slices.Equal(second, editor{"SELECT '--',  2;"}) {
		t.Errorf("remembered %q, and then %q", first, second)
	}
}
