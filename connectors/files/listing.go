package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"shoal/catalog/sqlerr"
)

func absolute(path string) (string, error) {
	if path == "" {
		return "", sqlerr.New(sqlerr.FileNotFound, "the path is empty")
	}
	if strings.Contains(path, "://") {
		return "", sqlerr.New(sqlerr.NotSupported, "%q is a URL, and only local paths are supported", path)
	}
	whole, err := filepath.Abs(path)
	if err != nil {
		return "", systemError(path, err)
	}
	return whole, nil
}

func systemError(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return sqlerr.New(sqlerr.FileNotFound, "file or folder %q does not exist", path)
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return sqlerr.New(sqlerr.SourceFailed, "cannot read %q: %v", path, err)
}

// isHidden tells the names of markers and of work in progress, by the custom of Hadoop and Spark.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// isGlob reports whether path, on which os.Stat gave the error, is a pattern. A file of that very name wins.
func isGlob(path string, statErr error) bool {
	return statErr != nil && strings.ContainsAny(path, "*?[{")
}

func splitGlob(glob string) (folder, pattern string) {
	folder, pattern = doublestar.SplitPattern(filepath.ToSlash(glob))
	return filepath.FromSlash(folder), pattern
}

type entry struct {
	path     string
	isFolder bool
}

// list returns what is not hidden in a folder, in order. Links count as what they lead to.
func list(folder string) ([]entry, error) {
	children, err := os.ReadDir(folder)
	if err != nil {
		return nil, systemError(folder, err)
	}
	var entries []entry
	for _, child := range children {
		if isHidden(child.Name()) {
			continue
		}
		e := entry{path: filepath.Join(folder, child.Name()), isFolder: child.IsDir()}
		if child.Type()&fs.ModeSymlink != 0 {
			// A broken link, or one too deep in a loop, stays a file, and fails when it is opened.
			target, err := os.Stat(e.path)
			e.isFolder = err == nil && target.IsDir()
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// expand returns, in order, the files of a file, folder or glob. There is at least one.
func expand(ctx context.Context, path string) ([]string, error) {
	roots := []string{path}
	if _, err := os.Stat(path); isGlob(path, err) {
		if roots, err = match(path); err != nil {
			return nil, err
		}
	}
	w := walker{visited: map[string]bool{}}
	for _, root := range roots {
		info, err := os.Stat(root)
		if err != nil {
			return nil, systemError(root, err)
		}
		if err := w.walk(ctx, entry{root, info.IsDir()}); err != nil {
			return nil, err
		}
	}
	if len(w.files) == 0 {
		return nil, sqlerr.New(sqlerr.FileNotFound, "there are no files at %q", path)
	}
	slices.Sort(w.files)
	return slices.Compact(w.files), nil
}

// match returns what a glob matches, less what is hidden unless the pattern spells its name out.
func match(glob string) ([]string, error) {
	folder, pattern := splitGlob(glob)
	matches, err := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, sqlerr.New(sqlerr.InvalidArgument, "%q is not a valid glob", glob)
	}
	if err != nil {
		return nil, systemError(glob, err)
	}
	asked := slices.DeleteFunc(strings.Split(pattern, "/"), func(part string) bool { return !isHidden(part) })
	unasked := func(name string) bool {
		return name != "." && isHidden(name) &&
			!slices.ContainsFunc(asked, func(part string) bool { return doublestar.MatchUnvalidated(part, name) })
	}
	var paths []string
	for _, relative := range matches {
		if !slices.ContainsFunc(strings.Split(relative, "/"), unasked) {
			paths = append(paths, filepath.Join(folder, relative))
		}
	}
	return paths, nil
}

// A walker enters each folder once, however many links or matches lead to it.
type walker struct {
	visited map[string]bool
	files   []string
}

func (w *walker) walk(ctx context.Context, e entry) error {
	if !e.isFolder {
		w.files = append(w.files, e.path)
		return nil
	}
	resolved, err := filepath.EvalSymlinks(e.path)
	if err != nil {
		return systemError(e.path, err)
	}
	if w.visited[resolved] {
		return nil
	}
	w.visited[resolved] = true
	children, err := list(e.path)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := w.walk(ctx, child); err != nil {
			return err
		}
	}
	return ctx.Err()
}
