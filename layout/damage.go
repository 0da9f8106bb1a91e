package layout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"strata/internal/source"
	"strata/internal/text"
)

var errEnded = errors.New("the data ends before the item that was wanted")

// Fault is damage, or something unsupported, with its place.
type Fault struct {
	// Path is the nearest node; it may be empty.
	Path string
	// Offset is a byte of the file.
	Offset int64
	Err    error
}

func (f *Fault) Error() string {
	if f.Path == "" {
		return fmt.Sprintf("byte %d: %v", f.Offset, f.Err)
	}
	return fmt.Sprintf("%s (byte %d): %v", PrintablePath(f.Path), f.Offset, f.Err)
}

func (f *Fault) Unwrap() error { return f.Err }

// FaultAt places err at a file offset, in the first node on the way there whose kind is one of
// kinds. A transient error, or one that has a place already, is returned as it is.
func FaultAt(root *Node, offset int64, err error, kinds ...string) error {
	var placed *Fault
	if err == nil || source.Transient(err) || errors.As(err, &placed) {
		return err
	}
	// If the descent fails part-way, the node that it reached is still a true place.
	n, _ := root.Descend(root.Span.Space, 8*offset, func(n *Node) bool { return slices.Contains(kinds, n.Kind) })
	return &Fault{Path: n.Path(), Offset: offset, Err: err}
}

type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

func (unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

// Unsupported makes an error, matching errors.ErrUnsupported, for what is valid but cannot be read.
func Unsupported(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

func overlapError(claimed Span) error {
	return fmt.Errorf("claims %s at offset %d, which overlaps a neighbour or leaves its parent",
		text.Count(claimed.Length(), "byte"), claimed.Offset())
}

// Build makes a node and has build describe it. If that meets damage, the node becomes an error.
func Build(name string, span Span, build func(*Node) error) (*Node, error) {
	n := &Node{Name: name, Span: span}
	err := build(n)
	if err == nil {
		return n, nil
	}
	if source.Transient(err) {
		return nil, err
	}
	var placed *Fault
	if errors.As(err, &placed) && placed.Path == "" {
		err = fmt.Errorf("%w (byte %d)", placed.Err, placed.Offset)
	}
	failed := &Node{Name: name, Label: n.Label, Span: n.Span, Kind: KindError, Class: Damaged, Summary: err.Error(), Term: KindError}
	if errors.Is(err, errors.ErrUnsupported) {
		failed.Kind, failed.Class, failed.Term = KindUnsupported, Unused, ""
		if name == KindError {
			failed.Label = KindUnsupported
		}
	}
	failed.Explain = func(f *Figure) error {
		f.Say("%s%s.", strings.ToUpper(failed.Summary[:1]), failed.Summary[1:])
		return nil
	}
	return failed, nil
}

// MarkPadding makes n padding, and says why it is there.
func MarkPadding(n *Node, why string) {
	n.Label, n.Kind, n.Class, n.Term, n.Summary = KindPadding, KindPadding, Unused, KindPadding, why
	n.Explain = func(f *Figure) error {
		f.Say("%s that no reader uses: %s.", n.Extent(), why)
		return nil
	}
}

// Padding is a Leftover for formats that let anything follow the last item.
func Padding(why string) func(*Node) (bool, error) {
	return func(n *Node) (bool, error) {
		MarkPadding(n, why)
		return true, nil
	}
}

// explainLeftover describes bits that nothing claimed: by the format's own means if it has any,
// else as padding if they are zeros, else as a gap.
func explainLeftover(n *Node, explain func(*Node) (bool, error)) error {
	if explain != nil {
		if done, err := explain(n); done || err != nil {
			return err
		}
	}
	errNotZero := errors.New("not zero")
	err := n.Span.EachBlock(func(_ int64, data []byte) error {
		if slices.ContainsFunc(data, func(b byte) bool { return b != 0 }) {
			return errNotZero
		}
		return nil
	})
	if errors.Is(err, errNotZero) {
		n.Label, n.Kind, n.Class, n.Term, n.Summary = KindGap, KindGap, Damaged, KindGap, "nothing points here"
		return nil
	}
	MarkPadding(n, "zeros")
	return err
}
