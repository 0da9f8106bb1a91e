package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Open opens a path for reading. "-" is standard input.
func Open(path string) (*Source, error) {
	file, name := os.Stdin, "standard input"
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
