// Package terminal runs a program in a pseudo-terminal and reads its screen, for tests and screenshots.
package terminal

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"charm.land/cvt"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/creack/pty"
)

// Terminal is a running program and its emulated screen.
type Terminal struct {
	command *exec.Cmd
	pty     *os.File
	ended   chan struct{}

	mu      sync.Mutex
	screen  *cvt.Emulator
	output  []byte
	painted time.Time
}

// Start runs a command on a screen of a size and background colour.
func Start(command *exec.Cmd, width, height int, background color.Color) (*Terminal, error) {
	command.Env = append([]string{"TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8"}, command.Env...)
	file, err := pty.StartWithSize(command, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		return nil, err
	}
	t := &Terminal{command: command, pty: file, screen: cvt.NewEmulator(width, height), ended: make(chan struct{})}
	t.screen.SetDefaultBackgroundColor(background)
	// Both copies end with an error when the program does.
	go func() { _, _ = io.Copy(file, t.screen) }()
	go func() {
		_, _ = io.Copy(writerFunc(t.paint), file)
		close(t.ended)
	}()
	return t, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (t *Terminal) paint(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.output, t.painted = append(t.output, data...), time.Now()
	return t.screen.Write(data)
}

var sequences = map[string]string{
	"enter": "\r", "tab": "\t", "esc": "\x1b[27u", "space": " ", "backspace": "\x7f", "ctrl+c": "\x03",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "pgup": "\x1b[5~", "pgdown": "\x1b[6~",
}

// Press types words that are separated by spaces. A word that names a key is that key, and any
// other is typed as it stands.
func (t *Terminal) Press(words string) error {
	for word := range strings.FieldsSeq(words) {
		if sequence, ok := sequences[word]; ok {
			word = sequence
		}
		if _, err := t.pty.WriteString(word); err != nil {
			return err
		}
	}
	return nil
}

// Resize changes the size of the screen.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(width, height)
	return pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Text is the screen without its styles.
func (t *Terminal) Text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// Output is all that the program has written.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.output)
}

// FullScreen reports whether the program has the alternate screen.
func (t *Terminal) FullScreen() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.IsAltScreen()
}

// Cells copies the screen, row by row.
func (t *Terminal) Cells() (rows [][]uv.Cell) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for y := range t.screen.Height() {
		row := make([]uv.Cell, t.screen.Width())
		for x := range row {
			row[x] = *t.screen.CellAt(x, y)
		}
		rows = append(rows, row)
	}
	return rows
}

// patience is far longer than anything should take; it only keeps a failure from hanging.
const patience = 30 * time.Second

// WaitFor waits until some text is on the screen.
func (t *Terminal) WaitFor(text string) error {
	for deadline := time.Now().Add(patience); !strings.Contains(t.Text(), text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%q never came on the screen:\n%s", text, t.Text())
		}
	}
	return nil
}

// Settle waits until nothing has been painted for a moment.
func (t *Terminal) Settle() {
	const quiet = 200 * time.Millisecond
	for still := false; !still; {
		time.Sleep(quiet)
		t.mu.Lock()
		still = time.Since(t.painted) >= quiet
		t.mu.Unlock()
	}
}

// Signal sends the program a signal.
func (t *Terminal) Signal(signal os.Signal) error { return t.command.Process.Signal(signal) }

// Wait waits for the program to end, and kills it if it does not.
func (t *Terminal) Wait() error {
	timer := time.AfterFunc(patience, func() { _ = t.command.Process.Kill() })
	defer timer.Stop()
	err := t.command.Wait()
	<-t.ended
	return errors.Join(err, t.pty.Close())
}
