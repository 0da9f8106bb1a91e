package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"strata/internal/source"
)

// openLocal takes "-" for standard input.
func openLocal(path string, progress Progress) (src *source.Source, err error) {
	file, name := os.Stdin, source.StandardInput
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, withoutPath(err)
		}
		name = path
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = ErrFolder
	case info.Mode()&fs.ModeDevice != 0:
		err = errors.New("is a terminal or a device, not a file")
	case info.Mode().IsRegular():
		return source.FromFile(name, file, info), nil
	default:
		src, err = source.Spool(name, watched{file, counter(progress, -1)})
	}
	_ = file.Close() // it was only read
	return src, withoutPath(err)
}

// watched tells of each read.
type watched struct {
	io.Reader
	read func(n int)
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.read(n)
	return n, err
}

func counter(progress Progress, total int64) func(int) {
	var done int64
	return func(n int) {
		if done += int64(n); progress != nil {
			progress(done, total)
		}
	}
}

// withoutPath drops the "open x:" of an os error, as callers name the file themselves.
func withoutPath(err error) error {
	if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has context worth keeping
		return pathError.Err
	}
	return err
}

// listLocal follows links, but not in circles. It leaves out pipes and devices, which could block whoever opens them.
func listLocal(ctx context.Context, folder string, deep bool) (entries []Entry, err error) {
	var walk func(path, prefix string, above []fs.FileInfo) error
	walk = func(path, prefix string, above []fs.FileInfo) error {
		here, err := os.Stat(path)
		if err != nil || slices.ContainsFunc(above, func(info fs.FileInfo) bool { return os.SameFile(info, here) }) {
			return withoutPath(err)
		}
		found, err := os.ReadDir(path)
		for i := 0; i < len(found) && err == nil; i++ {
			name, kind := found[i].Name(), found[i].Type()
			if kind&fs.ModeSymlink != 0 {
				// A broken link is listed as a file, so that opening it says what is wrong.
				kind = 0
				if target, err := os.Stat(filepath.Join(path, name)); err == nil {
					kind = target.Mode().Type()
				}
			}
			if kind.IsDir() && deep && !Hidden(name) {
				err = walk(filepath.Join(path, name), prefix+name+"/", append(above, here))
			} else if kind.IsDir() || kind.IsRegular() {
				entries = append(entries, Entry{prefix + name, kind.IsDir(), -1})
			}
		}
		return cmp.Or(err, ctx.Err())
	}
	err = walk(folder, "", nil)
	return entries, err
}
