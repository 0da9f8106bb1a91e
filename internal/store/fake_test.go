package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// fake answers as each service's documentation says, and lists in pages of two.
type fake struct {
	dialect string
	mu      sync.Mutex
	objects map[string]fakeObject
	puts    int
}

type fakeObject struct {
	data    []byte
	version int
}

func (f *fake) put(key string, data []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.puts++
	f.objects[key] = fakeObject{data, f.puts}
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	objects := maps.Clone(f.objects)
	f.mu.Unlock()
	_, key, _ := strings.Cut(r.URL.Path+"/", "/"+bucket+"/")
	key, q := strings.TrimSuffix(key, "/"), r.URL.Query()
	if f.dialect == "gcs" {
		key = strings.TrimPrefix(key[1:], "/")
	}
	o, exists := objects[key]
	switch {
	case f.dialect == "webhdfs":
		serveWebHDFS(w, r, objects, key)
	case key == "":
		f.serveList(w, objects, q.Get("prefix"), q.Get("delimiter") == "", q.Get("continuation-token")+q.Get("pageToken")+q.Get("marker"))
	case !exists:
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
	case q.Has("ifGenerationMatch") && q.Get("ifGenerationMatch") != strconv.Itoa(o.version):
		w.WriteHeader(http.StatusPreconditionFailed)
	default:
		if own := r.Header.Get("X-Ms-Range"); own != "" {
			r.Header.Set("Range", own)
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, o.version))
		w.Header().Set("X-Goog-Generation", strconv.Itoa(o.version))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(o.data))
	}
}

// under lists keys, and unless deep is set, prefixes that end in a slash.
func under(objects map[string]fakeObject, prefix string, deep bool) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		if rest, within := strings.CutPrefix(key, prefix); within && !deep && strings.Contains(rest, "/") {
			names = append(names, prefix+rest[:strings.Index(rest, "/")+1])
		} else if within {
			names = append(names, key)
		}
	}
	return slices.Compact(names)
}

func (f *fake) serveList(w http.ResponseWriter, objects map[string]fakeObject, prefix string, deep bool, page string) {
	names, next := under(objects, prefix, deep), ""
	first, _ := strconv.Atoi(page)
	if names = names[first:]; len(names) > 2 {
		names, next = names[:2], strconv.Itoa(first+2)
	}
	var body string
	var items []map[string]string
	var prefixes []string
	for _, name := range names {
		if size := strconv.Itoa(len(objects[name].data)); strings.HasSuffix(name, "/") {
			prefixes = append(prefixes, name)
			body += fmt.Sprintf(map[string]string{"azure": "<BlobPrefix><Name>%s</Name></BlobPrefix>", "s3": "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>"}[f.dialect], html.EscapeString(name))
		} else {
			items = append(items, map[string]string{"name": name, "size": size})
			body += fmt.Sprintf(map[string]string{"azure": "<Blob><Name>%s</Name><Properties><Content-Length>%s</Content-Length></Properties></Blob>",
				"s3": "<Contents><Key>%s</Key><Size>%s</Size></Contents>"}[f.dialect], html.EscapeString(name), size)
		}
	}
	switch f.dialect {
	case "gcs":
		_ = json.NewEncoder(w).Encode(map[string]any{"items": items, "prefixes": prefixes, "nextPageToken": next})
	case "azure":
		fmt.Fprintf(w, "<EnumerationResults><Blobs>%s</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", body, next)
	default:
		fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%v</IsTruncated><NextContinuationToken>%s</NextContinuationToken>%s</ListBucketResult>", next != "", next, body)
	}
}

func serveWebHDFS(w http.ResponseWriter, r *http.Request, objects map[string]fakeObject, key string) {
	status := func(key, suffix string) map[string]any {
		o, isFile := objects[key]
		return map[string]any{"pathSuffix": suffix, "type": map[bool]string{true: "FILE", false: "DIRECTORY"}[isFile], "length": len(o.data), "fileId": o.version, "blockSize": 1 << 20}
	}
	o, isFile := objects[key]
	switch q, inside := r.URL.Query(), under(objects, key+"/", false); {
	case !isFile && inside == nil:
		http.Error(w, `{"RemoteException":{"exception":"FileNotFoundException"}}`, http.StatusNotFound)
	case q.Get("op") == "GETFILESTATUS":
		_ = json.NewEncoder(w).Encode(map[string]any{"FileStatus": status(key, "")})
	case q.Get("op") == "LISTSTATUS":
		var statuses []any
		for _, name := range inside {
			statuses = append(statuses, status(name, strings.Trim(name[len(key):], "/")))
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"FileStatuses": map[string]any{"FileStatus": statuses}})
	default:
		offset, length := must(strconv.Atoi(q.Get("offset"))), must(strconv.Atoi(q.Get("length")))
		_, _ = w.Write(o.data[min(offset, len(o.data)):min(offset+length, len(o.data))])
	}
}
