package table

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"strata/internal/text"
	"strata/layout"
)

// Property is a key and value that the writer attached to the file.
type Property struct {
	Key, Value string
	// Gist says in a few words what the value is, and Listing lays it out. Both may be empty.
	Gist    string
	Listing []string
}

// NewProperty lays the value out if it is a JSON object or array, as Spark's and pandas' are.
func NewProperty(key, value string) Property {
	property := Property{Key: key, Value: value}
	var indented bytes.Buffer
	if !utf8.ValidString(value) {
		property.Gist = "binary, " + text.Size(len(value))
	} else if strings.IndexAny(value, "{[") == 0 && json.Indent(&indented, []byte(value), "", "  ") == nil {
		property.Gist, property.Listing = "JSON, "+text.Size(len(value)), joinShortGroups(strings.Split(indented.String(), "\n"))
	}
	return property
}

// Describe makes the node of a key-value pair, or of its value, show the property.
func (p Property) Describe(n *layout.Node) {
	if n.Summary = p.Gist; p.Gist == "" {
		n.Summary = text.Brief(p.Value, 200)
	}
	n.Explain = func(f *layout.Figure) error {
		f.Say("The writer's note `%s`: %s.", p.Key, n.Summary)
		f.Listing = p.Listing
		return nil
	}
}

// joinShortGroups puts each object or array of indented JSON on one line if it is short enough.
func joinShortGroups(lines []string) (out []string) {
	const width = 100
	var opened []int
	for _, line := range lines {
		out = append(out, line)
		trimmed := strings.TrimSpace(line)
		if strings.IndexAny(trimmed, "}]") == 0 {
			start := opened[len(opened)-1]
			opened = opened[:len(opened)-1]
			joined := out[start]
			for i := start + 1; i < len(out) && len(joined) <= width; i++ {
				if i > start+1 && i < len(out)-1 {
					joined += " "
				}
				joined += strings.TrimSpace(out[i])
			}
			if len(joined) <= width {
				out = append(out[:start], joined)
			}
		} else if strings.HasSuffix(trimmed, "{") || strings.HasSuffix(trimmed, "[") {
			opened = append(opened, len(out)-1)
		}
	}
	return out
}
