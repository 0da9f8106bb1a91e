package source

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// A location is a path or a URL. Only some kinds of URL have a query: to the others, ? is part of a name.
var (
	urlPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^([a-z][a-z0-9]+)://`) })
	queryPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:https?|s?webhdfs)://[^\s?"]*)\?[^\s"]*[^\s":;,]|(://[^\s?"]*)\?[^\s"]*(?:sig|signature|token)=[^\s"]*[^\s":;,]`)
	})
	passwordPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(https?://)[^\s/"]*@|(s3[an]?://)[^\s/:@"]*:[^\s@"]*@|(://)[^\s/:@"]*:[^\s/"]*@`)
	})
)

// Scheme returns a URL's in lower case, or nothing for a path.
func Scheme(location string) string {
	if !strings.Contains(location, "://") {
		return ""
	}
	return strings.ToLower(strings.TrimSuffix(urlPattern().FindString(location), "://"))
}

// Redact takes passwords and queries, which is where signatures are, out of any URLs in a text.
func Redact(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return passwordPattern().ReplaceAllString(queryPattern().ReplaceAllString(text, "$1$2"), "$1$2$3")
}

// SplitQuery takes a URL's query, with its question mark, off a location.
func SplitQuery(location string) (bare, query string) {
	bare, query, has := strings.Cut(location, "?")
	if scheme := Scheme(location); !has || scheme == "" || !strings.HasPrefix(scheme, "http") && !strings.HasSuffix(scheme, "webhdfs") && !strings.Contains(query, "sig=") {
		return location, ""
	}
	return bare, "?" + query
}

// Shown is a location without its secrets.
func Shown(location string) string {
	bare, _ := SplitQuery(location)
	return Redact(bare)
}

// Join is the location of a name, which may have slashes, within a folder.
func Join(folder, name string) string {
	if Scheme(folder) == "" {
		return filepath.Join(folder, filepath.FromSlash(name))
	}
	bare, query := SplitQuery(folder)
	return strings.TrimSuffix(bare, "/") + "/" + name + query
}

// Parent returns the folder that holds a location, and its name there. A root is its own parent.
func Parent(location string) (folder, name string) {
	scheme := Scheme(location)
	if scheme == "" {
		whole, _ := filepath.Abs(location) // without a working folder it is empty, and so is the parent
		return filepath.Dir(whole), filepath.Base(whole)
	}
	bare, query := SplitQuery(location)
	bare = strings.TrimSuffix(bare, "/")
	if at := strings.LastIndex(bare, "/"); at >= len(scheme+"://") {
		return bare[:at+1] + query, bare[at+1:]
	}
	return location, ""
}
