package ui

// list is a cursor, and a window that follows it, over numbered rows.
type list struct{ cursor, top int }

// move moves the cursor within a length.
func (l *list) move(by, length int) { l.cursor = max(min(l.cursor+by, length-1), 0) }

// window returns the rows that show in a height.
func (l *list) window(length, height int) (from, to int) {
	l.move(0, length)
	l.top = max(min(max(l.top, l.cursor-height+1), l.cursor, length-height), 0)
	return l.top, min(l.top+max(height, 0), length)
}

// pick puts the cursor on a line of the window, and reports whether it was there already.
func (l *list) pick(line, length int) (again bool) {
	if line < 0 || l.top+line >= length {
		return false
	}
	again, l.cursor = l.cursor == l.top+line, l.top+line
	return again
}

type box struct{ x, y, width, height int }

func (b box) holds(x, y int) bool { return x >= b.x && x < b.x+b.width && y >= b.y && y < b.y+b.height }

// cached keeps a drawing until what it depends on changes, as View runs after every message.
type cached[K comparable, V any] struct {
	key   K
	value V
}

func (c *cached[K, V]) get(key K, draw func() V) V {
	if key != c.key {
		c.key, c.value = key, draw()
	}
	return c.value
}
