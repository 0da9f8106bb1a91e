package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
)

// webHDFS is HDFS over its REST API.
type webHDFS struct {
	client *http.Client
	scheme string
	// hosts are a name service's members. turn picks one, and goes on whenever that does not serve.
	hosts []string
	turn  atomic.Int64
	query url.Values
}

func (s *Stores) newWebHDFS(a address) (backend, error) {
	settings, err := loadHadoopSettings()
	if err != nil {
		return nil, err
	}
	name, host := hadoopUser(a.host)
	w, port := &webHDFS{client: s.client, scheme: "http"}, ":9870"
	if a.scheme == "swebhdfs" {
		w.scheme, port = "https", ":9871"
	}
	if w.query, err = url.ParseQuery(strings.TrimPrefix(a.query, "?")); err != nil {
		return nil, errors.New("the URL's query is malformed")
	} else if !w.query.Has("delegation") && !w.query.Has("user.name") {
		w.query.Set("user.name", name)
	}
	for _, member := range strings.FieldsFunc(settings["dfs.ha.namenodes."+host], func(r rune) bool { return r == ',' || r == ' ' }) {
		w.hosts = append(w.hosts, settings["dfs.namenode."+w.scheme+"-address."+host+"."+member])
	}
	if (&url.URL{Host: host}).Port() == "" {
		host += port
	}
	if w.hosts == nil {
		w.hosts = []string{host}
	}
	return hadoop{w}, nil
}

func (w *webHDFS) call(path string, query url.Values, send func(url string) error) error {
	turn := w.turn.Load()
	at := url.URL{Scheme: w.scheme, Host: w.hosts[turn%int64(len(w.hosts))], Path: "/webhdfs/v1" + path, RawQuery: query.Encode() + "&" + w.query.Encode()}
	err := send(at.String())
	if code := status(err); err != nil && (code == 0 || code == http.StatusServiceUnavailable) {
		w.turn.CompareAndSwap(turn, turn+1)
	}
	return err
}

func (w *webHDFS) refuse(response *http.Response) error {
	var body struct{ RemoteException struct{ Exception string } }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&body) // a proxy's page just has no name
	name := body.RemoteException.Exception
	f := access{remedy: "the cluster wants to know who is asking; add ?delegation=TOKEN"}.refusal(response, name)
	// Every IOException comes as a 403.
	switch {
	case name == "StandbyException" || name == "RetriableException":
		f.status, f.message = http.StatusServiceUnavailable, "no name node is active ("+name+")"
	case name == "AccessControlException":
		f.message = deniedTo(cmp.Or(w.query.Get("user.name"), "of the token"))
	case f.status == http.StatusForbidden && name != "" && name != "InvalidToken":
		f.status, f.message = http.StatusInternalServerError, "the server answered "+name
	}
	return f
}

func (w *webHDFS) stat(ctx context.Context, path string) (fileStatus, error) {
	var body struct{ FileStatus fileStatus }
	err := w.call(path, url.Values{"op": {"GETFILESTATUS"}}, func(url string) error { return askJSON(ctx, w.client, url, &body, w.refuse) })
	return body.FileStatus, err
}

func (w *webHDFS) read(ctx context.Context, path string, dst []byte, offset int64) error {
	return w.call(path, url.Values{"op": {"OPEN"}, "offset": {strconv.FormatInt(offset, 10)}, "length": {strconv.Itoa(len(dst))}}, func(url string) error {
		response, err := ask(ctx, w.client, url, nil, w.refuse)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		_, err = io.ReadFull(response.Body, dst)
		return err
	})
}

func (w *webHDFS) readFolder(ctx context.Context, path string) ([]fileStatus, error) {
	var body struct {
		FileStatuses struct{ FileStatus []fileStatus }
	}
	err := w.call(path, url.Values{"op": {"LISTSTATUS"}}, func(url string) error { return askJSON(ctx, w.client, url, &body, w.refuse) })
	return body.FileStatuses.FileStatus, err
}
