package parquet

import (
	"fmt"
	"sort"
	"strconv"
	"sync"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

// addLevels claims the level sections that lie at an offset, one after the other.
func (p *pageView) addLevels(t *layout.Tile, space *layout.Space, offset int64, repLength, defLength int) {
	for _, repetition := range []bool{true, false} {
		length := int64(defLength)
		if repetition {
			length = int64(repLength)
		}
		if length > 0 {
			t.Add(p.levelsNode(space.Span(offset, length), repetition))
		}
		offset += length
	}
}

func (p *pageView) levelsNode(span layout.Span, repetition bool) *layout.Node {
	ints := smallInts{noun: "definition level", role: layout.RoleDefinition, count: p.header.values, rows: p.entryRows}
	maxLevel, meaning := p.leaf.def, p.leaf.explainDefinition
	if repetition {
		ints.noun, ints.role, maxLevel, meaning = "repetition level", layout.RoleRepetition, p.leaf.rep, p.leaf.explainRepetition
	}
	n := &layout.Node{Name: ints.role + "_levels", Kind: "levels", Class: layout.Levels, Span: span, Term: ints.noun}
	n.Label, n.Summary = layout.Spaced(n.Name), fmt.Sprintf("0 to %d", maxLevel)
	if maxLevel == 0 {
		layout.MarkPadding(n, "levels of a column that needs none")
		return n
	}
	n.Explain = func(f *layout.Figure) error {
		f.Say("One level for each of the page's %s, in %s. They mean:", text.Count(ints.count, "value"), n.Extent())
		for level := range maxLevel + 1 {
			_, sentence := meaning(level)
			f.Fact(strconv.Itoa(int(level)), "%s", sentence)
		}
		return nil
	}
	mount(n, func(data layout.Buffer) (layout.Series, error) {
		parts, err := p.parts()
		if err != nil {
			return layout.Series{}, err
		}
		section := &parts.def
		if repetition {
			section = &parts.rep
		}
		ints.width = section.width()
		ints.mean = func(level uint32) (smallMeaning, error) {
			if err := section.check(level); err != nil {
				return smallMeaning{}, err
			}
			short, sentence := meaning(uint8(level))
			return smallMeaning{value: strconv.Itoa(int(level)), short: short, sentence: sentence}, nil
		}
		if section.encoding == encBitPacked {
			return ints.packed(n, data, true), nil
		}
		if section.prefixed {
			return ints.prefixedRuns(n, data), nil
		}
		return ints.runs(n, data), nil
	})
	return n
}

// shownName is the name that people know an element by: a list's wrappers go by the list's name.
func (e *element) shownName() string {
	if wrapper := e.parent; e.repetition == repeated && wrapper.isCollection() {
		return wrapper.shownName()
	}
	if entry := e.parent; entry.parent != nil && entry.repetition == repeated && entry.parent.logical.name == "LIST" && entry.wrapsElement() {
		return entry.parent.shownName() + "[]"
	}
	return e.name
}

func (e *element) isCollection() bool {
	return e.parent != nil && len(e.children) == 1 && (e.logical.name == "LIST" || e.logical.name == "MAP" || e.logical.name == "MAP_KEY_VALUE")
}

// firstAbove returns the outermost element on the way to the leaf for which a test holds.
func (l *leaf) firstAbove(test func(*element) bool) (found *element) {
	for e := l.element; e.parent != nil; e = e.parent {
		if test(e) {
			found = e
		}
	}
	return found
}

// explainDefinition says in a word, and in a sentence, how much of the path a level defines.
func (l *leaf) explainDefinition(level uint8) (short, sentence string) {
	missing := l.firstAbove(func(e *element) bool { return e.def > level })
	if missing == nil {
		return "present", fmt.Sprintf("`%s` is there", l.shownName())
	}
	name := missing.shownName()
	if missing.repetition == repeated {
		return "empty", fmt.Sprintf("`%s` is there, but empty", name)
	}
	for above := missing.parent; above.parent != nil; above = above.parent {
		if outer := above.shownName(); outer != name {
			return "null", fmt.Sprintf("`%s` is there, `%s` is null", outer, name)
		}
	}
	return "null", fmt.Sprintf("`%s` is null", name)
}

func (l *leaf) explainRepetition(level uint8) (short, sentence string) {
	if level == 0 {
		return "new row", "a new row starts"
	}
	list := l.firstAbove(func(e *element) bool { return e.rep >= level })
	return "next", fmt.Sprintf("`%s` goes on with another item", list.shownName())
}

// levelMap relates a page's entries to its values and rows. It keeps the decoders' state at
// intervals, and decodes one interval at a time.
type levelMap struct {
	maxDef   uint8
	entries  int
	interval int
	// marks has one more element than there are intervals, for the totals.
	marks []levelMark

	mu       sync.Mutex
	loaded   int
	rep, def []uint8
}

type levelMark struct {
	reps, defs levelDecoder
	// rows and values count what starts before the mark.
	rows, values int
}

func (p *pageView) levels() (*levelMap, error) {
	return p.lazyLevels.Get(func() (*levelMap, error) {
		parts, err := p.parts()
		if err != nil {
			return nil, err
		}
		const mostMarks = 1024
		m := &levelMap{maxDef: p.leaf.def, entries: p.header.values, interval: max(levelWindow, p.header.values/mostMarks), loaded: -1}
		mark := levelMark{reps: parts.rep.decoder(), defs: parts.def.decoder()}
		for left := m.entries; left > 0; left -= m.interval {
			m.marks = append(m.marks, mark)
			rows, err := mark.reps.count(min(left, m.interval), 0)
			if err != nil {
				return nil, err
			}
			values, err := mark.defs.count(min(left, m.interval), m.maxDef)
			if err != nil {
				return nil, err
			}
			mark.rows, mark.values = mark.rows+rows, mark.values+values
		}
		m.marks = append(m.marks, mark)
		return m, nil
	})
}

func (m *levelMap) values() int { return m.marks[len(m.marks)-1].values }

func (m *levelMap) load(interval int) {
	if m.loaded == interval {
		return
	}
	mark, size := m.marks[interval], min(m.interval, m.entries-interval*m.interval)
	m.rep, _ = encodings.Extend(m.rep[:0], size)
	m.def, _ = encodings.Extend(m.def[:0], size)
	// Both were read once without error when the marks were made.
	_, _, m.loaded = mark.reps.read(m.rep), mark.defs.read(m.def), interval
}

// rowOf returns an entry's row, counted from the first that starts in the page. It is -1 for an
// entry that ends a row of the page before.
func (m *levelMap) rowOf(entry int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.load(entry / m.interval)
	return m.marks[m.loaded].rows + countLevel(m.rep[:entry%m.interval+1], 0) - 1
}

// entryOf returns the entry that a stored value belongs to.
func (m *levelMap) entryOf(value int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.load(sort.Search(len(m.marks), func(i int) bool { return m.marks[i].values > value }) - 1)
	before := value - m.marks[m.loaded].values
	return m.loaded*m.interval + sort.Search(len(m.def), func(i int) bool { return countLevel(m.def[:i+1], m.maxDef) > before })
}

func (p *pageView) pageRows() (layout.Rows, error) { return p.entryRows(0, p.header.values) }

// entryRows returns the rows that some of the page's entries belong to.
func (p *pageView) entryRows(first, count int) (layout.Rows, error) {
	base, err := p.lazyRow.Get(func() (int64, error) { return p.firstRow(p.header.offset, p.entriesBefore) })
	if err != nil || count == 0 {
		return layout.Rows{}, err
	}
	last := first + count - 1
	if p.leaf.rep > 0 {
		m, err := p.levels()
		if err != nil {
			return layout.Rows{}, err
		}
		first, last = m.rowOf(first), m.rowOf(last)
	}
	return layout.Rows{First: p.rows().First + base + int64(first), Count: int64(last - first + 1)}, nil
}

// valueRows returns the rows that some of the page's stored values belong to.
func (p *pageView) valueRows(first, count int) (layout.Rows, error) {
	m, err := p.levels()
	if count = min(count, p.header.values); err != nil || count == 0 || first+count > m.values() {
		return layout.Rows{}, err
	}
	from, to := m.entryOf(first), m.entryOf(first+count-1)
	return p.entryRows(from, to-from+1)
}
