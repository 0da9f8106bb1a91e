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

// FromFile wraps an ordinary file, and takes over closing it.
func FromFile(name string, file *os.File, info fs.FileInfo) *Source {
	source := New(name, file, info.Size())
	if source.close, source.info = file.Close, info; name != StandardInput {
		source.Location = name
	}
	return source
}

// Spool copies a stream to a temporary file, because footers are read first.
func Spool(name string, stream io.Reader) (*Source, error) {
	file, err := os.CreateTemp("", "strata-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary copy: %w", err)
	}
	// Unlinked at once where the system allows, so that no way of dying leaves it behind.
	unlinked := os.Remove(file.Name()) == nil
	discard := func() error {
		if err := file.Close(); err != nil || unlinked {
			return err
		}
		return os.Remove(file.Name())
	}
	size, err := io.Copy(file, stream)
	if err != nil {
		return nil, errors.Join(err, discard())
	}
	source := New(name, file, size)
	source.close = discard
	return source, nil
}

// IsAt reports whether a path, by any link, leads to this very file.
func (s *Source) IsAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && s.info != nil && os.SameFile(info, s.info)
}

// Changed reports whether the file at Name is no longer the one that was opened.
func (s *Source) Changed() bool {
	if s.info == nil {
		return false
	}
	info, err := os.Stat(s.Location)
	return err == nil && (!os.SameFile(info, s.info) || info.Size() != s.size || !info.ModTime().Equal(s.info.ModTime()))
}

// Modified is when the file was last written to, or the zero time if that is not known.
func (s *Source) Modified() (at time.Time) {
	if s.info != nil {
		at = s.info.ModTime()
	}
	return at
}
