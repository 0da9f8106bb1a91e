package predicate

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

type tokenKind uint8

// The kinds follow the groups of tokenPattern.
const (
	endToken tokenKind = iota
	numberToken
	wordToken
	textToken
	nameToken
	signToken
)

type token struct {
	kind tokenKind
	// text is without its quotes.
	text    string
	at, end int
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:((?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?)|([\pL_][\pL\pM\pN_$]*)|('(?:[^']|'')*')|` +
		"(\"(?:[^\"]|\"\")*\"|`(?:[^`]|``)*`)" + `|(<=|>=|<>|!=|==|[-+=<>(),.]))`)
})

func tokenize(clause string) (tokens []token, err error) {
	for at := 0; ; {
		at = len(clause) - len(strings.TrimLeft(clause[at:], " \t\r\n\u00a0"))
		if at == len(clause) {
			return append(tokens, token{at: at, end: at}), nil
		}
		groups := tokenPattern().FindStringSubmatch(clause[at:])
		if groups == nil {
			return nil, &Error{clause, at, strayError(clause[at:])}
		}
		t := token{kind: numberToken, text: groups[0], at: at, end: at + len(groups[0])}
		for groups[t.kind] == "" {
			t.kind++
		}
		if quote := t.text[:1]; t.kind == textToken || t.kind == nameToken {
			t.text = strings.ReplaceAll(t.text[1:len(t.text)-1], quote+quote, quote)
		}
		tokens, at = append(tokens, t), t.end
	}
}

func strayError(rest string) error {
	switch first := []rune(rest)[0]; first {
	case '\'', '"', '`':
		return errors.New("this quote is never closed")
	case '&', '|', '!':
		return errors.New("write AND, OR and NOT as words")
	case '[':
		return errors.New("a predicate cannot reach into a list or a map")
	case '‘', '’', '“', '”':
		return errors.New(`this is a typographic quote; text takes ' and a name takes "`)
	default:
		return fmt.Errorf("%q has no meaning here; text takes single quotes, and an odd column name double ones", first)
	}
}
