//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestDocumentedCommandsRunAsPrinted takes each line of a fenced block that calls strata. One after a $ must print what follows it,
// where a line of … stands for any. Another must exit 0, unless its comment says that it exits 1.
func TestDocumentedCommandsRunAsPrinted(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	data, _ := filepath.Abs("testdata")
	block, calls, ran := regexp.MustCompile("(?s)```(?:sh|text|console)\n(.*?)```"), regexp.MustCompile(`^(\$ |.*\| )?strata `), 0
	for _, page := range append(pages, "README.md") {
		manual, err := os.ReadFile(page)
		folder := t.TempDir()
		if err != nil || os.Symlink(data, filepath.Join(folder, "testdata")) != nil {
			t.Fatal(page, err)
		}
		for _, match := range block.FindAllStringSubmatch(string(manual), -1) {
			for line := range strings.Lines(match[1]) {
				if !calls.MatchString(line) {
					continue
				}
				command, shown := strings.CutPrefix(line, "$ ")
				cmd := exec.Command("sh", "-c", command)
				cmd.Dir, ran = folder, ran+1
				output, _ := cmd.CombinedOutput()
				if _, want, _ := strings.Cut(match[1], line); shown && !printedAs(string(output), want) {
					t.Errorf("%s: %sprints:\n%s", page, line, output)
				} else if status := cmd.ProcessState.ExitCode(); !shown && status != strings.Count(line, "exits 1") {
					t.Errorf("%s: %sexits %d: %.300s", page, line, status, output)
				}
			}
		}
	}
	if ran < 20 {
		t.Errorf("only %d commands were found", ran)
	}
}

func printedAs(output, want string) bool {
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), "\n…\n", "\n.*") + "$").MatchString(output)
}
