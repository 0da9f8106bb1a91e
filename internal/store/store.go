// Package store finds files and opens them: on disk, over HTTP, and in S3, GCS, Azure and HDFS.
//
// A backend knows how to ask its service for one range or one page of a listing. Retries, time-outs
// and holding reads to one version of a file are the same for all.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"strata/internal/source"
)

// Stores opens locations, and keeps its connections. It is safe for concurrent use.
type Stores struct {
	// These override what a vendor's own settings say.
	Endpoint, Profile string
	Anonymous         bool

	mu       sync.Mutex
	backends map[string]backend
	client   *http.Client
}

// Entry is a file or folder in a listing.
type Entry struct {
	// Name is its path from the folder that was listed, with slashes.
	Name   string
	Folder bool
	// Size is -1 if the listing does not say.
	Size int64
}

// ErrFolder is the error for opening a folder.
var ErrFolder = errors.New("is a folder; name a file inside it")

type backend interface {
	// get asks for a range of a file, and may leave the check of its version to the caller.
	get(ctx context.Context, key string, want span, version string) (*reply, error)
	// list returns a page of what lies under a prefix, by whole keys. With deep it may leave folders out.
	list(ctx context.Context, prefix string, deep bool, page string) (entries []Entry, next string, err error)
}

// span is the last bytes of a file if its offset is negative.
type span struct{ offset, length int64 }

func (s span) header() string {
	if s.offset < 0 {
		return fmt.Sprintf("bytes=-%d", s.length)
	}
	return fmt.Sprintf("bytes=%d-%d", s.offset, s.offset+s.length-1)
}

// within makes a span absolute, and keeps it inside a file.
func (s span) within(size int64) span {
	if s.offset < 0 {
		s.offset = max(size-s.length, 0)
	}
	return span{s.offset, max(min(s.length, size-s.offset), 0)}
}

type reply struct {
	body io.ReadCloser
	// offset is where the body starts, and size is the whole file's, or -1.
	offset, size int64
	// unranged says that the range was ignored.
	unranged  bool
	version   string
	blockSize int64
	// earlier counts any requests that it took before this one.
	earlier int
}

// address is a URL taken apart. A key is as it was written: only HTTP escapes it.
type address struct{ scheme, host, key, query string }

func parse(location string) (a address) {
	location, a.query = source.SplitQuery(location)
	a.scheme = source.Scheme(location)
	a.host, a.key, _ = strings.Cut(location[len(a.scheme+"://"):], "/")
	return a
}

func (s *Stores) backend(ctx context.Context, a address) (b backend, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.backends == nil {
		s.backends, s.client = map[string]backend{}, newClient()
	}
	key := a.scheme + "://" + a.host + a.query
	if b = s.backends[key]; b != nil {
		return b, nil
	}
	switch a.scheme {
	case "http", "https":
		b = &web{s.client, a}
	case "s3", "s3a", "s3n":
		b, err = s.newS3(ctx, a)
	case "gs":
		b = s.newGCS(ctx, a)
	case "az", "abfs", "abfss", "wasb", "wasbs":
		b, err = s.newAzure(ctx, a)
	case "hdfs":
		b, err = newHDFS(a)
	case "webhdfs", "swebhdfs":
		b, err = s.newWebHDFS(a)
	default:
		err = fmt.Errorf("strata reads http, https, s3, gs, az, abfs, hdfs and webhdfs URLs, not %s", a.scheme)
	}
	if err != nil {
		return nil, errors.New(source.Redact(err.Error()))
	}
	s.backends[key] = b
	return b, nil
}

// Progress is told how much of a file has been copied, when it cannot be read by ranges. total may be -1.
type Progress func(done, total int64)

// Open opens a file. ctx covers only the opening.
func (s *Stores) Open(ctx context.Context, location string, progress Progress) (*source.Source, error) {
	if source.Scheme(location) == "" {
		return openLocal(location, progress)
	}
	a := parse(location)
	b, err := s.backend(ctx, a)
	if err != nil {
		return nil, err
	}
	_, isWeb := b.(*web)
	if !isWeb && (a.key == "" || strings.HasSuffix(a.key, "/")) {
		return nil, ErrFolder
	}
	src, err := (&object{backend: b, key: a.key}).open(ctx, source.Shown(location), progress)
	if isMissing(err) && !isWeb && s.Holds(ctx, location, "") {
		return nil, ErrFolder
	} else if err != nil {
		return nil, err
	}
	src.Location = location
	return src, nil
}

// Probe returns nil for a file, and ErrFolder for a folder.
func (s *Stores) Probe(ctx context.Context, location string) error {
	if scheme := source.Scheme(location); scheme == "" {
		info, err := os.Stat(location)
		if err == nil && info.IsDir() {
			return ErrFolder
		}
		return err
	} else if strings.HasPrefix(scheme, "http") {
		return nil
	}
	src, err := s.Open(ctx, location, nil)
	if err != nil {
		return err
	}
	return src.Close()
}

// List lists a folder: with deep, all the files below it, and any folders that are hidden.
func (s *Stores) List(ctx context.Context, folder string, deep bool) (entries []Entry, err error) {
	if source.Scheme(folder) == "" {
		return listLocal(ctx, folder, deep)
	}
	err = s.eachPage(ctx, folder, deep, func(page []Entry) bool {
		entries = append(entries, page...)
		return true
	})
	return entries, err
}

// Holds reports whether a folder can be seen to hold something whose name has an ending.
func (s *Stores) Holds(ctx context.Context, folder, ending string) (holds bool) {
	see := func(page []Entry) bool {
		for _, e := range page {
			holds = holds || strings.HasSuffix(e.Name, ending)
		}
		return !holds
	}
	if source.Scheme(folder) == "" {
		entries, _ := listLocal(ctx, folder, false)
		see(entries)
	} else {
		_ = s.eachPage(ctx, folder, false, see)
	}
	return holds
}

func (s *Stores) eachPage(ctx context.Context, folder string, deep bool, see func([]Entry) (more bool)) error {
	a := parse(folder)
	b, err := s.backend(ctx, a)
	if err != nil {
		return err
	}
	prefix := strings.TrimPrefix(strings.TrimSuffix(a.key, "/")+"/", "/")
	for page := ""; ; {
		var found, entries []Entry
		var next string
		err := persist(ctx, func(ctx context.Context, _ func()) (err error) {
			found, next, err = b.list(ctx, prefix, deep, page)
			return err
		})
		for _, e := range found {
			// A key that ends in a slash only marks a folder.
			if name := strings.TrimPrefix(e.Name, prefix); name != "" && (e.Folder || !strings.HasSuffix(name, "/")) {
				entries = append(entries, Entry{strings.TrimSuffix(name, "/"), e.Folder, e.Size})
			}
		}
		// An empty page may well be followed by others.
		if err != nil || !see(entries) || next == "" {
			return err
		} else if next == page {
			return errors.New("the listing does not advance from one page to the next")
		}
		page = next
	}
}

// Hidden reports whether a name is one that Hadoop keeps out of a table, such as _SUCCESS. As in Spark, _name=value is a partition.
func Hidden(name string) bool {
	return strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || strings.HasPrefix(name, ".")
}
