package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// StandardInput is the Name of a source that has no path.
const StandardInput = "standard input"

// Open opens a path for reading. "-" is standard input.
func Open(path string) (*Source, error) {
	file, name := os.Stdin, StandardInput
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, withoutPath(err)
		}
		name = path
	}
	source, err := fromFile(name, file)
	if err != nil {
		return nil, errors.Join(withoutPath(err), file.Close())
	}
	return source, nil
}

func fromFile(name string, file *os.File) (*Source, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("is a folder; name a file inside it")
	case info.Mode()&fs.ModeDevice != 0:
		return nil, errors.New("is a terminal or a device, not a file")
	case !info.Mode().IsRegular():
		return spool(name, file)
	}
	source := New(name, file, info.Size())
	source.close = file.Close
	source.info = info
	return source, nil
}

// spool copies a pipe to a temporary file, because footers are read first.
func spool(name string, pipe *os.File) (*Source, error) {
	file, err := os.CreateTemp("", "strata-")
	if err != nil {
		return nil, fmt.Errorf("cannot buffer the pipe: %w", err)
	}
	// Unlinked at once where the system allows, so that no way of dying leaves it behind.
	unlinked := os.Remove(file.Name()) == nil
	discard := func() error {
		if err := file.Close(); err != nil || unlinked {
			return err
		}
		return os.Remove(file.Name())
	}
	size, err := io.Copy(file, pipe)
	if err = errors.Join(err, pipe.Close()); err != nil {
		return nil, errors.Join(err, discard())
	}
	source := New(name, file, size)
	source.close = discard
	return source, nil
}

// withoutPath drops the "open x:" of an os error, as callers name the file themselves.
func withoutPath(err error) error {
	if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has context worth keeping
		return pathError.Err
	}
	return err
}

// IsAt reports whether a path, by any link, leads to this very file.
func (s *Source) IsAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && s.info != nil && os.SameFile(info, s.info)
}

// Reopenable reports whether opening Name again would give this file, as it is then.
func (s *Source) Reopenable() bool { return s.BuiltIn || s.info != nil && s.Name != StandardInput }

// Changed reports whether the file at Name is no longer the one that was opened.
func (s *Source) Changed() bool {
	info, err := os.Stat(s.Name)
	return s.Reopenable() && !s.BuiltIn && err == nil && (!os.SameFile(info, s.info) || info.Size() != s.size || !info.ModTime().Equal(s.info.ModTime()))
}

// Modified is when the file was last written to, or the zero time if that is not known.
func (s *Source) Modified() (at time.Time) {
	if s.info != nil {
		at = s.info.ModTime()
	}
	return at
}
