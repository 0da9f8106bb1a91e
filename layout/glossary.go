package layout

import (
	_ "embed" // for the entries that every format shares
	"slices"
	"strings"
)

// Glossary is texts that define terms and kinds of node. The first text to have an entry wins.
//
// An entry is a paragraph of four lines: its names, what it is, why it exists, and where it is
// specified. Names are separated by " | ". The first is the title, and one in <brackets> is a kind.
type Glossary []string

// Entry is a glossary's answer.
type Entry struct{ Title, What, Why, Spec string }

//go:embed glossary.txt
var sharedEntries string

// Define looks up a Node.Term.
func (g Glossary) Define(term string) (entry Entry, found bool) {
	for _, source := range slices.Concat(g, Glossary{sharedEntries}) {
		for paragraph := range strings.SplitSeq(strings.TrimSpace(source), "\n\n") {
			lines := strings.Split(paragraph, "\n")
			if names := strings.Split(lines[0], " | "); len(lines) == 4 && slices.Contains(names, term) {
				return Entry{names[0], lines[1], lines[2], lines[3]}, true
			}
		}
	}
	return entry, false
}

// DefineKind looks up a Node.Kind.
func (g Glossary) DefineKind(kind string) (entry Entry, found bool) {
	return g.Define("<" + kind + ">")
}

// About lists the entries that bear on a node: its own, and then those of what it lies in.
func (g Glossary) About(n *Node) (entries []Entry) {
	add := func(entry Entry, found bool) {
		if found && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	for ; n != nil; n = n.Parent {
		add(g.Define(n.Term))
		add(g.DefineKind(n.Kind))
	}
	return entries
}
