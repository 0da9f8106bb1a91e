package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

func newClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Offsets count a file's own bytes, so nothing may be compressed on the way.
	transport.DisableCompression, transport.MaxIdleConnsPerHost, transport.ReadBufferSize = true, 64, 64<<10
	return &http.Client{Transport: transport, CheckRedirect: func(request *http.Request, before []*http.Request) error {
		if request.Header.Del("Referer"); len(before) >= 10 { // it would hand the query to another host
			return &failure{message: "the server redirects more than ten times"}
		}
		return nil
	}}
}

// ask sends a GET. The response is not closed if it is a success.
func ask(ctx context.Context, client *http.Client, url string, header http.Header, refuse func(*http.Response) error) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, &failure{message: "this is no valid URL"}
	}
	if header != nil {
		request.Header = header
	}
	response, err := client.Do(request)
	if err != nil || response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
		return response, err
	}
	defer response.Body.Close()
	return nil, refuse(response)
}

func askJSON(ctx context.Context, client *http.Client, url string, into any, refuse func(*http.Response) error) error {
	response, err := ask(ctx, client, url, nil, refuse)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(into)
}

// ranged reads the headers that say which part of a file a body is.
func ranged(body io.ReadCloser, contentRange string, contentLength int64, version string) *reply {
	r := &reply{body: body, size: contentLength, version: version, unranged: contentRange == ""}
	if !r.unranged {
		if _, err := fmt.Sscanf(contentRange, "bytes %d-%d/%d", &r.offset, new(int64), &r.size); err != nil {
			r.size = -1
		}
	}
	return r
}

// web is a plain HTTP server. It is only ever sent GETs, since a signed URL allows nothing else.
type web struct {
	client *http.Client
	address
}

func (w *web) get(ctx context.Context, key string, want span, version string) (*reply, error) {
	header := http.Header{"Range": {want.header()}, "Accept-Encoding": {"identity"}}
	// A weak tag never matches, so it is only compared afterwards.
	if strings.HasPrefix(version, `"`) {
		header.Set("If-Match", version)
	}
	response, err := ask(ctx, w.client, w.scheme+"://"+w.host+"/"+key+w.query, header, func(response *http.Response) error {
		return access{remedy: "the URL needs a password or a signature, or its signature has expired"}.refusal(response, "")
	})
	if err != nil {
		return nil, err
	}
	h := response.Header
	return ranged(response.Body, h.Get("Content-Range"), response.ContentLength, cmp.Or(h.Get("ETag"), h.Get("Last-Modified"))), nil
}

func (w *web) list(context.Context, string, bool, string) ([]Entry, string, error) {
	return nil, "", &failure{message: "HTTP cannot list a folder; name each file"}
}
