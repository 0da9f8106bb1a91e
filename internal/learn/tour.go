package learn

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
)

// Script is a tour as it is written.
type Script struct {
	Topic, Title string
	// Name is for messages, and Folder is where the files that it names lie.
	Name, Folder string
	Text         string
}

// Tour is a script with its figures read.
type Tour struct {
	Topic, Title string
	Steps        []Step
}

// Step says one thing, beside a scene: a place in a file, some files side by side, or the playground.
type Step struct {
	Title, Text string
	// Answer is set if the text asks a question. The next step shows why.
	Answer string

	File string
	// Tab is empty for Layout, which then shows the node At, or the bits of a row's column.
	Tab, At, Pane string
	// Row is -1 if there is none. Leaf is the number of Column's first leaf, or -1.
	Row    int64
	Column string
	Leaf   int

	// Where is the predicate for Plan, and Other the file for a diff.
	Where, Other string
	Compared     []Compared

	Encoding, Values string
}

// Compared is one of some files, with the bytes that reading the step's column touches.
type Compared struct {
	Path, Format string
	Size, Read   int64
	Touched      []table.Stretch
}

// Scripts lists the built-in tours, in the order to take them.
func Scripts() (scripts []Script) {
	entries, _ := builtIn.ReadDir("tours") // the compiler has checked that it is there
	for _, entry := range entries {
		content, _ := builtIn.ReadFile("tours/" + entry.Name())
		script := NewScript(entry.Name(), SamplePrefix, string(content))
		_, script.Topic, _ = strings.Cut(strings.TrimSuffix(entry.Name(), ".md"), "-")
		scripts = append(scripts, script)
	}
	return scripts
}

// NewScript takes the text of a tour.
func NewScript(name, folder, content string) Script {
	s := Script{Topic: name, Title: name, Name: name, Folder: folder, Text: strings.TrimPrefix(content, "\ufeff")}
	for line := range strings.Lines(s.Text) {
		if title, isTitle := strings.CutPrefix(line, "# "); isTitle {
			s.Title = strings.TrimSpace(title)
			break
		}
	}
	return s
}

var directives = []string{"file", "at", "tab", "pane", "row", "column", "where", "diff", "compare", "encode", "answer"}

// draft is a step as it is written.
type draft struct {
	title string
	line  int
	says  map[string]string
	text  []string
	// lines are those below the title.
	lines []string
}

// lineOf is the number of the line that an error is about: the first with what it quotes, or else the title's.
func (d *draft) lineOf(err error) int {
	for _, quoted := range regexp.MustCompile(`\{[^{}]+\}|"[^"]+"`).FindAllString(err.Error(), -1) {
		if at := slices.IndexFunc(d.lines, func(line string) bool { return strings.Contains(line, strings.Trim(quoted, `"`)) }); at >= 0 {
			return d.line + 1 + at
		}
	}
	return d.line
}

func (s Script) fault(line int, err error) error { return fmt.Errorf("%s:%d: %w", s.Name, line, err) }

func (s Script) drafts() (drafts []*draft, err error) {
	for i, line := range strings.Split(s.Text, "\n") {
		line = strings.TrimSpace(line)
		if title, isStep := strings.CutPrefix(line, "## "); isStep {
			drafts = append(drafts, &draft{title: strings.TrimSpace(title), line: i + 1, says: map[string]string{}})
			continue
		}
		if drafts == nil {
			continue
		}
		d := drafts[len(drafts)-1]
		if d.lines = append(d.lines, line); line == "" {
			continue
		}
		key, value, hasColon := strings.Cut(strings.TrimPrefix(line, "- "), ":")
		switch key = strings.ToLower(key); {
		case hasColon && slices.Contains(directives, key) && (d.text == nil || line[0] == '-'):
			d.says[key] = strings.TrimSpace(value)
		case hasColon && line[0] == '-' && !strings.Contains(key, " "):
			return nil, s.fault(i+1, oneOf("setting", key, directives))
		default:
			d.text = append(d.text, line)
		}
	}
	if drafts == nil {
		return nil, s.fault(1, errors.New(`this is no tour: it has no steps, each of which starts with a line "## Title"`))
	}
	return drafts, nil
}

// oneOf is the error for a word that is not among some.
func oneOf(what, word string, words []string) error {
	if near, found := text.Nearest(word, words); found {
		return fmt.Errorf("no %s %q; did you mean %q?", what, word, near)
	}
	return fmt.Errorf("no %s %q; there are %s", what, word, strings.Join(words, ", "))
}

// Accepts reports whether a guess is the step's answer, however it is spaced, quoted or capitalised.
func (s *Step) Accepts(guess string) bool {
	bare := strings.NewReplacer(",", "", `"`, "", "'", "", "`", "", " ", "", "%", "")
	answer, guess := bare.Replace(strings.ToLower(s.Answer)), strings.ToLower(guess)
	// "3 bits" and "three" are as right as "3".
	first, _, _ := strings.Cut(strings.TrimSpace(guess), " ")
	spelled := slices.Index(strings.Fields("zero one two three four five six seven eight nine ten"), first)
	synonym := map[string]string{"all": "100", "none": "0", "bigger": "larger", "y": "yes", "n": "no"}[first]
	return slices.Contains([]string{bare.Replace(guess), bare.Replace(first), strconv.Itoa(spelled), synonym}, answer)
}
