package record

import (
	"strata/internal/table"
	"strata/layout"
)

// Tracer collects the steps to a value of a row format: the nodes with a role, within the nodes that are the value.
type Tracer struct {
	Limit int
	steps []layout.Step
}

// Steps returns those found, and whether there were more than the limit.
func (t *Tracer) Steps() (steps []layout.Step, truncated bool) {
	return t.steps[:min(len(t.steps), t.Limit)], len(t.steps) > t.Limit
}

// Add makes a step of a node.
func (t *Tracer) Add(n *layout.Node, role string) {
	step := layout.Step{Role: role, Node: n, Says: layout.BriefValue(n.Gist())}
	// Of a null, what people want to know is why, which is the node's second sentence.
	if n.Value == "null" {
		if figure, err := n.Figure(); err == nil && len(figure.Sentences) > 1 {
			step.Says = figure.Sentences[1]
		}
	}
	t.steps = append(t.steps, step)
}

// Follow looks at and below n for the nodes of a path's first part. With no path left, it takes all that it finds.
func (t *Tracer) Follow(n *layout.Node, path []table.Part) error {
	if len(path) > 0 && n.Part != nil {
		if *n.Part != (layout.Part{Field: path[0].Field.ID, Index: path[0].Index}) {
			return nil
		}
		path = path[1:]
	}
	// On the way down, a union's branch matters, but not the framing of other items.
	if n.Role != "" && (len(path) == 0 || n.Part != nil || n.Role == layout.RoleIndex) {
		t.Add(n, n.Role)
	}
	before := len(t.steps)
	for child, err := range n.Children() {
		if err == nil {
			err = t.Follow(child, path)
		}
		if err != nil || len(t.steps) > t.Limit {
			return err
		}
	}
	if len(path) == 0 && len(t.steps) == before && n.Part != nil && n.Role == "" {
		t.Add(n, layout.RoleValue)
	}
	return nil
}
