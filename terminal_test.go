//go:build unix

package main

import (
	"encoding/base64"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"strata/internal/terminal"
)

// session is the real program in a pseudo-terminal.
type session struct {
	*terminal.Terminal
	t *testing.T
}

func run(t *testing.T, width, height int, args ...string) session {
	t.Helper()
	started, err := terminal.Start(exec.Command("strata", args...), width, height, color.Black)
	if err != nil {
		t.Fatal(err)
	}
	return session{started, t}
}

func (s session) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// press types keys, and waits for each of some texts.
func (s session) press(keys string, texts ...string) {
	s.t.Helper()
	s.check(s.Press(keys))
	for _, text := range texts {
		s.check(s.WaitFor(text))
	}
}

func (s session) wantRestored() {
	s.t.Helper()
	s.check(s.Wait())
	if output := s.Output(); s.FullScreen() || strings.LastIndex(output, "\x1b[?25h") < strings.LastIndex(output, "\x1b[?25l") {
		s.t.Error("the screen or the cursor was not restored")
	}
}

func TestWalkFromHeaderToBits(t *testing.T) {
	s := run(t, 140, 40, "testdata/orders.parquet")
	s.press("", "20,000 rows", "weight_kg", "read ")
	s.press("2", "PAR1")
	s.press("j l j j j l j j l j j", "decompress to 398 B", "status, rows 0–1,249")
	s.press("d", "page 0, decompressed", "status is null")
	s.press("j l j j j l j j j j j", `In row 123, index 3`, "011")
	s.press("tab tab l", "In row 125, index 2")
	s.press("d", "Hex · the file")
	s.press("?", "previous byte")
	s.press("esc G", "ends with")
	for _, size := range [][2]int{{1, 1}, {300, 3}, {20, 90}, {80, 24}} {
		s.check(s.Resize(size[0], size[1]))
	}
	s.press("g", "opens with")
	s.press("q")
	s.wantRestored()
}

func TestBrowseToACellAndCopyItsCommand(t *testing.T) {
	s := run(t, 100, 30, "testdata")
	s.press("", "orders.orc", "20,000")
	s.press("/orders.or enter enter", "1 Overview", "ORC C++")
	s.press("3 :12345 enter", "112345")
	s.press("l l enter", `row 12,345 of status is "pending"`, "dictionary")
	s.press("v y c", "copied strata locate testdata/orders.orc --row=12345 --column=status")
	s.press("q", "make_samples.py")
	s.press("q")
	s.wantRestored()
	if command := base64.StdEncoding.EncodeToString([]byte("strata locate testdata/orders.orc --row=12345 --column=status")); !strings.Contains(s.Output(), "\x1b]52;c;"+command) {
		t.Error("the command did not go to the clipboard")
	}
}

func TestSignalsRestoreTheTerminal(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		s := run(t, 80, 24, "testdata/orders.parquet")
		s.press("", "20,000 rows")
		s.check(s.Signal(signal))
		s.wantRestored()
	}
}

func TestControlCharactersStayOffTheTerminal(t *testing.T) {
	const file = "testdata/parquet/odd-names.parquet"
	for _, args := range [][]string{
		{"meta"}, {"schema"}, {"schema", "--as", "native"}, {"schema", "--as", "hive"}, {"tree"}, {"cat", "--format", "csv"},
		{"cat", "--columns", "\x1b[1mbold,Name"}, {"cat", "--format", "jsonl"}, {"locate", "--row", "0", "--column", "\x1b[1mbold"},
	} {
		s := run(t, 400, 50, append(args, file)...)
		s.check(s.Wait())
		if output := s.Output(); !strings.Contains(output, "1mbold") || strings.Contains(output, "\x1b[1mbold") || strings.Contains(output, "\u2028") {
			t.Errorf("%v printed:\n%q", args, output)
		}
	}
}

func TestTablesFitTheTerminal(t *testing.T) {
	s := run(t, 60, 20, "cat", "testdata/orders.parquet", "--limit", "3")
	s.check(s.Wait())
	if screen := s.Text(); !strings.Contains(screen, "100002") || !strings.Contains(screen, "more columns did not fit") || strings.Count(strings.TrimSpace(screen), "\n") != 5 {
		t.Errorf("got:\n%s", screen)
	}
}

// These go through a shell, for its pipes and devices.
func TestOutputThatCannotBeWritten(t *testing.T) {
	shell := func(script string) string {
		output, _ := exec.Command("sh", "-c", script).CombinedOutput()
		return string(output)
	}
	for _, command := range []string{"cat", "tree --depth all", "hex --length 300000"} {
		if said := shell("strata " + command + " testdata/orders.parquet | head -1 >/dev/null"); said != "" {
			t.Errorf("%s into a closed pipe says %q", command, said)
		}
		if said := shell("strata " + command + " testdata/orders.parquet >/dev/full; echo $?"); runtime.GOOS == "linux" && !strings.HasSuffix(said, "no space left on device\n2\n") {
			t.Errorf("%s onto a full disk says %q", command, said)
		}
	}
}

func TestAFileThatShrinksIsNotCalledDamaged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orders.parquet")
	data, err := os.ReadFile("testdata/orders.parquet")
	if err != nil || os.WriteFile(path, data, 0o600) != nil {
		t.Fatal(err)
	}
	s := run(t, 140, 40, path)
	s.press("", "20,000 rows", "weight_kg")
	s.check(os.Truncate(path, 100))
	s.press("3", "tries again")
	s.press("q")
	s.wantRestored()
}

func TestAnInterruptedCopyOfAStreamLeavesNoFile(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		folder, cmd := t.TempDir(), exec.Command("strata", "cat", "-")
		cmd.Env = append(os.Environ(), "TMPDIR="+folder)
		in, err := cmd.StdinPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal(err)
		}
		_, err = in.Write(make([]byte, 1<<20)) // more than a pipe holds, so the copy has begun
		if err != nil || cmd.Process.Signal(signal) != nil || cmd.Wait() == nil {
			t.Fatal("it was not interrupted", err)
		}
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("%v leaves %v", signal, left)
		}
	}
}
