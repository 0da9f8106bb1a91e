package predicate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"strata/internal/table"
)

const deepest = 200

type parser struct {
	*Predicate
	schema  *table.Field
	tokens  []token
	depth   int
	partial bool
	// err is the first mistake. After it, the parser sees only the end.
	err error
}

// Parse reads a clause about the columns of a schema. Its errors are of type *Error.
func Parse(clause string, schema *table.Field) (*Predicate, error) {
	return parse(clause, schema, false)
}

// ParseSome is Parse for only some of a table's columns. Tests of any others always pass, so a row that fails could never match.
func ParseSome(clause string, schema *table.Field) (*Predicate, error) {
	return parse(clause, schema, true)
}

// Always is the predicate that every row matches.
func Always() *Predicate { return &Predicate{Root: &Clause{}} }

func parse(clause string, schema *table.Field, partial bool) (*Predicate, error) {
	tokens, err := tokenize(clause)
	if err != nil {
		return nil, err
	}
	p := &parser{Predicate: &Predicate{Text: clause}, schema: schema, tokens: tokens, partial: partial}
	if p.Root = p.disjunction(false); p.peek().kind != endToken {
		p.expected("AND, OR or the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.Predicate, nil
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (t token) is(words ...string) bool {
	return (t.kind == wordToken || t.kind == signToken) && slices.Contains(words, strings.ToUpper(t.text))
}

func (p *parser) take(word string) bool { return p.peek().is(word) && p.next().kind != endToken }

func (p *parser) need(word string) {
	if !p.take(word) {
		p.expected(word)
	}
}

func (p *parser) fail(at int, err error) {
	if p.err == nil && err != nil {
		p.err, p.tokens = &Error{p.Text, at, err}, p.tokens[len(p.tokens)-1:]
	}
}

func (p *parser) expected(what string) {
	t, found := p.peek(), "the end"
	if t.kind != endToken {
		found = p.Text[t.at:t.end]
	}
	p.fail(t.at, fmt.Errorf("expected %s, but found %s", what, found))
}

func join(anyOf bool, parts ...*Clause) *Clause {
	if len(parts) == 1 {
		return parts[0]
	}
	return &Clause{Any: anyOf, Parts: parts}
}

func (p *parser) disjunction(not bool) *Clause {
	parts := []*Clause{p.conjunction(not)}
	for p.take("OR") {
		parts = append(parts, p.conjunction(not))
	}
	return join(!not, parts...)
}

func (p *parser) conjunction(not bool) *Clause {
	parts := []*Clause{p.factor(not)}
	for p.take("AND") {
		parts = append(parts, p.factor(not))
	}
	return join(not, parts...)
}

func (p *parser) factor(not bool) *Clause {
	for p.take("NOT") {
		not = !not
	}
	if start := p.peek(); p.take("(") {
		if p.depth++; p.depth > deepest {
			p.fail(start.at, fmt.Errorf("parentheses are nested past the limit of %d", deepest))
		}
		inner := p.disjunction(not)
		p.depth--
		p.need(")")
		return inner
	}
	if !p.atLiteral() {
		return p.condition(p.column(), not)
	}
	value, accepts := p.literal(), p.operator()
	accepts[0], accepts[2] = accepts[2], accepts[0]
	return p.compare(p.column(), accepts, not, value)
}

var operators = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "=": {false, true, false}, "==": {false, true, false},
	"!=": {true, false, true}, "<>": {true, false, true}, ">=": {false, true, true}, ">": {false, false, true},
}

func (p *parser) operator() [3]bool {
	accepts, known := operators[p.peek().text]
	if !known || p.peek().kind != signToken {
		p.expected("one of = != < <= > >= BETWEEN IN LIKE IS")
	}
	p.next()
	return accepts
}

// condition reads what follows a column's name.
func (p *parser) condition(t Test, not bool) *Clause {
	if p.take("IS") {
		t.form, t.negated = nullness, not != p.take("NOT")
		p.need("NULL")
		return p.add(t)
	}
	if t.Field.Notation != nil {
		p.fail(p.peek().at, fmt.Errorf("%q is a %s, and can only be tested with IS NULL", t.Name, t.Field.TypeName()))
	}
	if at := p.peek(); (at.kind == endToken || at.is("AND", "OR", ")")) && slices.Contains([]table.Kind{table.Bool, table.Null, table.String, table.JSON}, t.Field.Kind) {
		return p.compare(t, operators["="], not, literal{kind: boolLiteral, text: "true", spelled: "true"})
	}
	if p.take("NOT") {
		if not = !not; !p.peek().is("BETWEEN", "IN", "LIKE") {
			p.expected("BETWEEN, IN or LIKE")
		}
	}
	switch {
	case p.take("BETWEEN"):
		low := p.compare(t, operators[">="], not, p.literal())
		p.need("AND")
		return join(not, low, p.compare(t, operators["<="], not, p.literal()))
	case p.take("IN"):
		p.need("(")
		values := []literal{p.literal()}
		for p.take(",") {
			values = append(values, p.literal())
		}
		p.need(")")
		return p.compare(t, operators["="], not, values...)
	case p.take("LIKE"):
		return p.like(t, not)
	}
	accepts := p.operator()
	return p.compare(t, accepts, not, p.literal())
}

func (p *parser) add(t Test) *Clause {
	if t.Field == absent {
		return &Clause{}
	}
	p.Tests = append(p.Tests, &t)
	return &Clause{Test: &t}
}

// compare makes a test against one value, or against a list.
func (p *parser) compare(t Test, accepts [3]bool, not bool, values ...literal) *Clause {
	for i := range accepts {
		t.accepts[i] = accepts[i] != not
	}
	hasNull := false
	for _, value := range values {
		if hasNull = hasNull || value.kind == nullLiteral; value.kind == nullLiteral || p.err != nil {
			continue
		}
		c, cast, err := value.against(t.Field)
		if err != nil {
			err = fmt.Errorf("%q is %s, and %w", t.Name, article(t.Field.TypeName()), err)
		} else if len(t.constants) > 0 && cast != t.cast {
			err = errors.New("the list mixes kinds of value")
		}
		p.fail(value.at, err)
		t.constants, t.cast = append(t.constants, c), cast
	}
	// No value is known to differ from NULL, so NOT IN is never true if the list has one.
	if t.constants == nil || hasNull && not || p.err != nil {
		t.form = never
	} else if len(t.constants) > 1 {
		t.form = membership
		slices.SortFunc(t.constants, (*constant).order)
	}
	return p.add(t)
}

func article(noun string) string {
	if strings.ContainsAny(noun[:1], "aeio") {
		return "an " + noun
	}
	return "a " + noun
}

func (p *parser) like(t Test, not bool) *Clause {
	quoted := func(what string) token {
		if p.peek().kind != textToken {
			p.expected(what + " in single quotes")
		}
		return p.next()
	}
	written, escape := quoted("a pattern"), ""
	if p.take("ESCAPE") {
		escape = quoted("a character").text
	}
	if kind := t.Field.Kind; kind != table.String && kind != table.JSON && kind != table.Binary && kind != table.Null {
		p.fail(written.at, fmt.Errorf("%q is %s, and LIKE takes text", t.Name, article(t.Field.TypeName())))
	}
	t.form, t.negated, t.pattern, t.cast = likeness, not, newPattern(written.text, escape), textCast(t.Field)
	return p.add(t)
}

// absent stands for a column that is not there. Like any column of nulls, it takes every test.
var absent = &table.Field{Kind: table.Null}

// column reads a path, and starts a test of it.
func (p *parser) column() Test {
	start, failed := p.peek(), Test{Field: absent}
	var names []string
	for more := true; more; more = p.take(".") {
		if at := p.peek(); at.kind != wordToken && at.kind != nameToken || at.is("AND", "OR") {
			p.expected("a column")
			return failed
		}
		names = append(names, p.next().text)
	}
	if p.peek().is("(") {
		p.fail(start.at, errors.New("a predicate has no functions"))
	}
	name, path, err := p.resolve(strings.Join(names, "."))
	if err != nil && p.partial {
		return failed
	}
	if p.fail(start.at, err); p.err != nil {
		return failed
	}
	t := Test{Name: name, Field: path[len(path)-1].Field, Leaf: p.schema.FirstLeaf(path), depth: len(path) - 1}
	if t.Field.AsStored().Nested() {
		t.Leaf = -1
	}
	t.column = len(p.Fields)
	if at := slices.IndexFunc(p.Tests, func(other *Test) bool { return other.Name == name }); at >= 0 {
		t.column = p.Tests[at].column
	} else {
		p.Fields = append(p.Fields, table.Narrow(path))
	}
	return t
}

// resolve finds a column. As in SQL, letter case counts only where it has to.
func (p *parser) resolve(name string) (string, []table.Part, error) {
	path, err := p.schema.Resolve(name)
	if err != nil {
		for leaf := range p.schema.Leaves() {
			if len(leaf) >= len(name) && strings.EqualFold(leaf[:len(name)], name) && err != nil {
				if found, failure := p.schema.Resolve(leaf[:len(name)]); failure == nil {
					name, path, err = leaf[:len(name)], found, nil
				}
			}
		}
	}
	for i := 0; i < len(path)-1; i++ {
		if above := path[i].Field; above.Kind != table.Struct {
			return "", nil, fmt.Errorf("%q lies inside a %s, and a predicate reaches only into structs", name, above.TypeName())
		}
	}
	return name, path, err
}

var typeWords = map[string]literalKind{"DATE": momentLiteral, "TIMESTAMP": momentLiteral, "TIMESTAMPTZ": momentLiteral, "TIME": timeLiteral,
	"DECIMAL": numberLiteral, "X": hexLiteral, "UUID": textLiteral}

func (p *parser) atLiteral() bool {
	t := p.peek()
	_, isType := typeWords[strings.ToUpper(t.text)]
	return t.kind == numberToken || t.kind == textToken || t.is("-", "+", "NULL", "TRUE", "FALSE") || t.kind == wordToken && isType && p.tokens[1].kind == textToken
}

func (p *parser) literal() literal {
	t := p.peek()
	if !p.atLiteral() && !t.is("NAN", "INF", "INFINITY") {
		if t.kind == wordToken || t.kind == nameToken {
			p.fail(t.at, fmt.Errorf("expected a value, but found the name %s; text takes single quotes, as in '%s'", p.Text[t.at:t.end], t.text))
		}
		p.expected("a value")
	}
	value, last := literal{kind: numberLiteral, text: t.text, at: t.at}, p.next()
	switch kind, isType := typeWords[strings.ToUpper(t.text)]; {
	case t.kind == textToken:
		value.kind = textLiteral
	case t.is("NULL"):
		value.kind = nullLiteral
	case t.is("TRUE", "FALSE"):
		value.kind = boolLiteral
	case isType:
		last = p.next()
		value.kind, value.text = kind, last.text
	case t.kind == signToken:
		if p.peek().kind != numberToken && !p.peek().is("INF", "INFINITY") {
			p.expected("a number")
		}
		last = p.next()
		value.text += last.text
	}
	if value.spelled = p.Text[t.at:max(last.end, t.at)]; t.kind == numberToken && p.peek().is("-") {
		p.fail(t.at, errors.New("a predicate has no arithmetic, and a date takes single quotes, as in '2024-01-31'"))
	}
	return value
}
