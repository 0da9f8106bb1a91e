package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/source"
)

// writer writes the content of a file that has a path.
type writer func(ctx context.Context, w io.Writer, path string) error

func (s *fileScreen) askFile(label, suggestion string, write writer) tea.Cmd {
	return s.ask(prompt{label: label, submit: func(path string) tea.Cmd {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			path = filepath.Join(home, path[2:])
		}
		if path == "" {
			return nil
		}
		return s.save(path, write, false)
	}}, suggestion)
}

func (s *fileScreen) save(path string, write writer, replace bool) tea.Cmd {
	inspected, writing := s.Source, &s.writing
	return s.job.start("writing", func(ctx context.Context) (struct{}, error) {
		writing.Lock()
		defer writing.Unlock()
		return struct{}{}, writeFile(ctx, path, inspected, write, replace)
	}, func(_ struct{}, err error) tea.Cmd {
		if errors.Is(err, fs.ErrExist) {
			s.choose(path+" exists.", on("y", "", func() tea.Cmd { return s.save(path, write, true) }).hinted("replace it"))
		} else if s.tell(err); err == nil {
			s.say("wrote " + path)
		}
		return nil
	})
}

// writeFile leaves either the whole new file, or everything as it was.
func writeFile(ctx context.Context, path string, inspected *source.Source, write writer, replace bool) error {
	if inspected.IsAt(path) {
		return fmt.Errorf("%s is the file that is open, and strata never writes to that", path)
	}
	old, missing := os.Stat(path)
	if missing == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("%s is not an ordinary file", path)
	}
	var file *os.File
	var err error
	if replace {
		file, err = os.CreateTemp(filepath.Dir(path), ".strata-")
	} else {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if err != nil {
		return err
	}
	if replace && missing == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = errors.Join(cmp.Or(err, ctx.Err(), write(ctx, file, path)), file.Close()); err == nil && replace {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
