package store

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// gcsBucket speaks the JSON API.
type gcsBucket struct {
	client *http.Client
	// objects is the URL of the bucket's objects.
	objects string
	access
}

func (s *Stores) newGCS(ctx context.Context, a address) backend {
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	endpoint := cmp.Or(s.Endpoint, emulator, "https://storage.googleapis.com")
	if !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	b := &gcsBucket{client: s.client, objects: strings.TrimSuffix(endpoint, "/") + "/storage/v1/b/" + url.PathEscape(a.host) + "/o"}
	b.remedy = "run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS"
	if b.lack = "none were looked for"; s.Anonymous || emulator != "" {
		return b
	}
	// The tokens outlive this call, and refresh themselves under its context.
	credentials, err := google.FindDefaultCredentials(context.WithoutCancel(ctx), "https://www.googleapis.com/auth/devstorage.read_only")
	if b.lack = "none were found"; err == nil {
		if _, err = credentials.TokenSource.Token(); err != nil {
			b.lack = "those that were found give no token"
		}
	}
	if err == nil {
		b.as, b.client = "your Google credentials", &http.Client{Transport: &oauth2.Transport{Source: credentials.TokenSource, Base: s.client.Transport},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }} // the token would follow it
	}
	return b
}

func (b *gcsBucket) refuse(response *http.Response) error { return b.refusal(response, "") }

func (b *gcsBucket) get(ctx context.Context, key string, want span, version string) (*reply, error) {
	query := url.Values{"alt": {"media"}}
	if version != "" {
		query.Set("ifGenerationMatch", version)
	}
	// Unless gzip is accepted, an object that is stored so is decompressed on the way, and ranges are ignored.
	response, err := ask(ctx, b.client, b.objects+"/"+url.PathEscape(key)+"?"+query.Encode(), http.Header{"Range": {want.header()}, "Accept-Encoding": {"gzip"}}, b.refuse)
	if err != nil {
		return nil, err
	}
	return ranged(response.Body, response.Header.Get("Content-Range"), response.ContentLength, response.Header.Get("X-Goog-Generation")), nil
}

func (b *gcsBucket) list(ctx context.Context, prefix string, deep bool, page string) (entries []Entry, next string, err error) {
	query := url.Values{"prefix": {prefix}, "fields": {"items(name,size),prefixes,nextPageToken"}}
	if !deep {
		query.Set("delimiter", "/")
	}
	if page != "" {
		query.Set("pageToken", page)
	}
	var listing struct {
		Items []struct {
			Name string
			Size int64 `json:",string"`
		}
		Prefixes      []string
		NextPageToken string
	}
	err = askJSON(ctx, b.client, b.objects+"?"+query.Encode(), &listing, b.refuse)
	for _, folder := range listing.Prefixes {
		entries = append(entries, Entry{folder, true, -1})
	}
	for _, item := range listing.Items {
		entries = append(entries, Entry{item.Name, false, item.Size})
	}
	return entries, listing.NextPageToken, err
}
