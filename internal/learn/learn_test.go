package learn

import (
	"regexp"
	"strings"
	"testing"
)

func TestToursTypeNoNumbers(t *testing.T) {
	figureOrName, sentenceEnd := regexp.MustCompile("\\{[^{}]*\\}|`[^`]*`"), regexp.MustCompile(`[.?]"?( |$)`)
	for _, script := range Scripts() {
		drafts, err := script.drafts()
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range drafts {
			prose := figureOrName.ReplaceAllString(strings.Join(d.text, " "), "x")
			if strings.ContainsAny(prose, "0123456789") || figureOrName.ReplaceAllString(d.says["answer"], "") != "" {
				t.Errorf("%s:%d: a number or an answer is typed in", script.Name, d.line)
			}
			if count := len(sentenceEnd.FindAllString(prose, -1)); count < 2 || count > 3 {
				t.Errorf("%s:%d: %d sentences, want two or three", script.Name, d.line, count)
			}
		}
	}
}
