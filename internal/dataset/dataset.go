// Package dataset takes a folder, a glob or several files as one table.
//
// Files are opened only while they are worked on. One that is bad keeps its error, and the others go on.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/store"
	"strata/internal/table"
)

// Opener opens one file.
type Opener func(ctx context.Context, location string) (*source.Source, table.File, error)

// Table is some files, in path order.
type Table struct {
	Name    string
	Members []*Member
	// Keys are the columns that name=value folders give.
	Keys []*table.Field
	// Manager names the table format that decides which rows are live, if there is one.
	Manager string
	// Schema and Variants are known after Survey.
	Schema   *table.Field
	Variants []*Variant

	open Opener
}

// Member is one file.
type Member struct {
	// Name is for people: its path within the folder or glob.
	Name, Location string
	// Err is why it could not be read, or not to its end.
	Err error

	// The rest is known after Survey. Rows is -1 where counting them would take a scan.
	Size, Rows int64
	Format     *table.Format
	Writer     string
	Codecs     []string

	// partition has a value for each key, or nil for null.
	partition     []*table.Dictionary
	partitionName string
	// unnamed has the keys that its path lacks, which the file may then store itself.
	unnamed []*table.Field
	variant *Variant
	// grows says that some columns turn up only late in the file.
	grows bool
}

// IsPattern reports whether a location could be a glob.
func IsPattern(location string) bool {
	bare, _ := source.SplitQuery(location)
	return strings.ContainsAny(bare, "*?[{") && !strings.HasPrefix(source.Scheme(location), "http")
}

// Find lists the files that some locations stand for.
func Find(ctx context.Context, stores *store.Stores, locations []string, open Opener) (*Table, error) {
	t := &Table{Name: source.Shown(locations[0]), open: open}
	if len(locations) > 1 {
		t.Name += " and others"
	}
	var folders []string
	for _, location := range locations {
		folder, err := t.add(ctx, stores, location)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Shown(location), err)
		}
		folders = append(folders, folder)
	}
	slices.SortStableFunc(t.Members, func(a, b *Member) int { return strings.Compare(a.Location, b.Location) })
	t.Members = slices.CompactFunc(t.Members, func(a, b *Member) bool { return a.Location == b.Location })
	if len(locations) > 1 {
		for _, m := range t.Members {
			m.Name = source.Shown(m.Location)
		}
	}
	t.Manager = cmp.Or(t.Manager, managerAbove(ctx, stores, folders))
	if len(t.Members) == 0 {
		return nil, fmt.Errorf("%s: has no files, but for any whose names start with _ or a dot", t.Name)
	}
	t.readPartitions()
	return t, nil
}

// add returns the folder that it looked in.
func (t *Table) add(ctx context.Context, stores *store.Stores, location string) (folder string, err error) {
	folder, pattern := location, "**"
	switch err := stores.Probe(ctx, location); {
	case errors.Is(err, store.ErrFolder):
	case err != nil && IsPattern(location):
		bare, query := source.SplitQuery(location)
		folder, pattern = doublestar.SplitPattern(bare)
		if folder += query; !doublestar.ValidatePattern(pattern) {
			return "", doublestar.ErrBadPattern
		}
	default:
		t.Members = append(t.Members, &Member{Name: source.Shown(location), Location: location})
		folder, _ = source.Parent(location)
		return folder, nil
	}
	entries, err := stores.List(ctx, folder, true)
	before := len(t.Members)
	for _, e := range entries {
		// A pattern that matches a folder takes all that is in it.
		inside := pattern == "**" || doublestar.MatchUnvalidated(pattern, e.Name) || doublestar.MatchUnvalidated(strings.TrimSuffix(pattern, "/")+"/*/**", e.Name)
		manager := managerOf(e.Name)
		if inside {
			t.Manager = cmp.Or(t.Manager, manager)
		}
		isManifest := strings.HasPrefix(e.Name, icebergFolder+"/") && slices.ContainsFunc(entries, func(e store.Entry) bool { return managerOf(e.Name) == iceberg })
		if inside && !e.Folder && !isManifest && !slices.ContainsFunc(strings.Split(e.Name, "/"), isHidden) {
			t.Members = append(t.Members, &Member{Name: e.Name, Location: source.Join(folder, e.Name)})
		}
	}
	if err == nil && pattern != "**" && len(t.Members) == before {
		err = errors.New("no file has this name, or matches it as a pattern")
	}
	return folder, err
}

// isHidden adds the marks that Hadoop and Hive leave beside files.
func isHidden(name string) bool {
	return store.Hidden(name) || strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, "_flush_length")
}

func (t *Table) width() int {
	const waitingOnRequests = 32
	if source.Scheme(t.Members[0].Location) != "" {
		return waitingOnRequests
	}
	return analysis.Workers()
}

// Failed lists the members that have an error.
func (t *Table) Failed() []*Member {
	return slices.DeleteFunc(slices.Clone(t.Members), func(m *Member) bool { return m.Err == nil })
}
