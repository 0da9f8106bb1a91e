package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"strata/internal/source"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{seed}).Read(data))
	return data
}

func (s *service) name(odd string) string {
	if s.plainNames {
		return strings.NewReplacer("é+", "e", "%", "", " ", "").Replace(odd)
	}
	return odd
}

func (s *service) open(t *testing.T, name string) *source.Source {
	t.Helper()
	src, err := s.Open(t.Context(), source.Join(s.folder, name), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = src.Close() })
	return src
}

func wantBytes(t *testing.T, src *source.Source, data []byte, offset, length int) {
	t.Helper()
	got := make([]byte, length)
	if err := src.Fill(got, int64(offset)); err != nil || !bytes.Equal(got, data[offset:offset+length]) || src.Size() != int64(len(data)) {
		t.Fatalf("%d bytes at %d of %d differ: %v", length, offset, src.Size(), err)
	}
}

func TestEveryRangeReadsRight(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		random := rand.New(rand.NewPCG(1, 2))
		for i, size := range []int{0, 1, source.RemoteBlock, source.RemoteBlock + 1, 3_000_000} {
			name, data := s.name(fmt.Sprint("k=é+", i)), noise(1, size)
			s.put(name, data)
			src := s.open(t, name)
			if _, requests := src.Usage(); requests > 2 && !strings.HasSuffix(s.dialect, "hdfs") {
				t.Errorf("opening took %d requests", requests)
			}
			for range 8 {
				offset := random.IntN(size + 1)
				wantBytes(t, src, data, offset, random.IntN(min(size-offset, 600_000)+1))
			}
			wantBytes(t, src, data, 0, size)
		}
	})
}

func TestPassingFaultsAreRetried(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		data := noise(2, 2_000_000)
		s.put("file", data)
		s.inject("503", "cut")
		src := s.open(t, "file")
		for i, faults := range [][]string{{"500", "503"}, {"drop", "429"}, {"cut", "cut"}} {
			s.inject(faults...)
			wantBytes(t, src, data, i*600_000, 1000)
		}
		if s.dialect != "http" {
			s.inject("500", "cut")
			if entries, err := s.List(t.Context(), s.folder, true); err != nil || len(entries) != 1 {
				t.Errorf("%v, %v", entries, err)
			}
		}
	})
}

func TestAReplacedFileIsNeverMixedIn(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		s.put("file", noise(3, 1_000_000))
		src := s.open(t, "file")
		s.put("file", noise(4, 1_000_000))
		if _, err := src.Bytes(0, 10); !source.Transient(err) || !strings.Contains(err.Error(), "replaced") && !strings.Contains(err.Error(), "removed") {
			t.Errorf("got %v", err)
		}
	})
}

func TestFoldersAreListedWhole(t *testing.T) {
	eachService(t, func(t *testing.T, s *service) {
		if _, err := s.Open(t.Context(), s.folder+"/missing", nil); err == nil || !strings.Contains(err.Error(), "not found") {
			t.Errorf("a missing file: %v", err)
		}
		if s.dialect == "http" {
			return
		}
		files := []string{"a", "b", s.name("c=x%2Fy/d e"), s.name("c=x%2Fy/f/g"), "h", "i&j"}
		for _, name := range files {
			s.put(name, []byte(name))
		}
		for deep, want := range map[bool][]string{true: files, false: {"a", "b", s.name("c=x%2Fy/"), "h", "i&j"}} {
			var got []string
			for _, e := range must(s.List(t.Context(), s.folder, deep)) {
				got = append(got, e.Name+map[bool]string{true: "/"}[e.Folder])
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		wantBytes(t, s.open(t, files[2]), []byte(files[2]), 0, len(files[2]))
		if _, err := s.Open(t.Context(), s.folder, nil); !errors.Is(err, ErrFolder) {
			t.Errorf("a folder: %v", err)
		}
	})
}

func TestAnOutageIsNoDamageAndIsNotRemembered(t *testing.T) {
	t.Parallel()
	s, data := newService(t, "http", ""), noise(5, 1_000_000)
	s.put("file", data)
	src := must(s.Open(t.Context(), strings.Replace(s.folder, "://", "://me:hunter2@", 1)+"/file?X-Amz-Signature=hunter2", nil))
	s.inject(slices.Repeat([]string{"503"}, mostTries)...)
	if _, err := src.Bytes(0, 10); !source.Transient(err) || !strings.Contains(err.Error(), "gave up after 6 tries") || strings.Contains(err.Error()+src.Name, "hunter2") {
		t.Errorf("%s: %v", src.Name, err)
	}
	wantBytes(t, src, data, 0, 10)
}

func TestSmallReadsInARowShareRequests(t *testing.T) {
	s, data := newService(t, "http", ""), noise(6, 24<<20)
	s.put("file", data)
	src := s.open(t, "file")
	for at := 0; at < len(data); at += 32 << 10 {
		wantBytes(t, src, data, at, 32<<10)
	}
	if fetched, requests := src.Usage(); fetched != int64(len(data)) || requests > 24 {
		t.Errorf("%d bytes in %d requests", fetched, requests)
	}
}

func TestAServerWithoutRangesIsCopiedOnce(t *testing.T) {
	data := noise(7, 900_000)
	for name, wantCopy := range map[string]bool{"none": true, "chunked": true, "no-suffix": false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if name == "chunked" {
				_, _ = w.Write(data)
				return
			} else if name == "none" || strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
				r.Header.Del("Range")
			}
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
		}))
		var copied int64
		src := must(new(Stores).Open(t.Context(), server.URL+"/file", func(done, _ int64) { copied = done }))
		if wantBytes(t, src, data, 0, len(data)); (copied == int64(len(data))) != wantCopy || src.Remote() == wantCopy {
			t.Errorf("%s: copied %d bytes", name, copied)
		}
		_ = src.Close()
		server.Close()
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch code := filepath.Base(r.URL.Path); {
		case code == "moved" && strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/"):
			_, _ = w.Write([]byte("here"))
		case code == "moved":
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
		case code == "PermanentRedirect":
			http.Error(w, "<Error><Code>PermanentRedirect</Code></Error>", http.StatusMovedPermanently)
		default:
			http.Error(w, "<Error><Code>AccessDenied</Code><Message>hunter2</Message></Error>", http.StatusForbidden)
		}
	}))
	defer server.Close()
	try := func(location string, anonymous bool, want string) {
		t.Helper()
		_, err := (&Stores{Endpoint: server.URL, Anonymous: anonymous}).Open(t.Context(), location, nil)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s, want %s", location, got, want)
		}
	}
	try("s3://b/moved", false, "<nil>")
	try("s3://b/PermanentRedirect", false, "wrong region (PermanentRedirect): the bucket is not in us-east-1; set AWS_REGION")
	try("s3://b/private", false, "denied (403 AccessDenied): check that your AWS credentials")
	try("s3a://key:hunter2@b/private", false, "keys do not belong in an S3 URL")
	try("gs://b/private", true, "gcloud auth application-default login")
	try("az://b/private", true, "az login")
	try("az://b/private?sig=hunter2", false, "denied")
	try(server.URL+"/private?sig=hunter2", false, "its signature has expired")
	try("ftp://host/file", false, "not ftp")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	try("s3://b/private", false, "no credentials, and it is not public (403 AccessDenied): none were found; set AWS_ACCESS_KEY_ID")
}

func TestANameServiceFailsOverToItsActiveMember(t *testing.T) {
	standby := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"RemoteException":{"exception":"StandbyException"}}`, http.StatusForbidden)
	}))
	defer standby.Close()
	services := map[string]*service{"webhdfs": newService(t, "webhdfs", "")}
	if os.Getenv("STRATA_TEST_HDFS") != "" {
		services["hdfs"] = newService(t, "hdfs", os.Getenv("STRATA_TEST_WEBHDFS"))
	}
	for scheme, s := range services {
		a, folder, settings := parse(s.folder), t.TempDir(), ""
		for name, value := range map[string]string{
			"dfs.nameservices": "shop", "dfs.ha.namenodes.shop": "a, b", "dfs.namenode.rpc-address.shop.a": "127.0.0.1:1", "dfs.namenode.rpc-address.shop.b": a.host,
			"dfs.namenode.http-address.shop.a": standby.Listener.Addr().String(), "dfs.namenode.http-address.shop.b": a.host,
		} {
			settings += "<property><name>" + name + "</name><value>" + value + "</value></property>"
		}
		must(0, os.WriteFile(filepath.Join(folder, "hdfs-site.xml"), []byte("<configuration>"+settings+"</configuration>"), 0o600))
		t.Setenv("HADOOP_CONF_DIR", folder)
		s.put("file", []byte("rows"))
		s.folder = scheme + "://shop/" + a.key
		if src := s.open(t, "file"); src.Size() != 4 || src.BlockSize != 1<<20 {
			t.Errorf("%s: %d bytes in blocks of %d", scheme, src.Size(), src.BlockSize)
		}
	}
}

func TestSecretsAreTakenOut(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://me:p@ss@host/a.parquet?X-Amz-Signature=1&b=2": EOF`: `Get "https://host/a.parquet": EOF`,
		"https://token@host/a?x=1: not found":                             "https://host/a: not found",
		"s3a://key:se/cret@bucket/a?.orc":                                 "s3a://bucket/a?.orc",
		"abfss://box@shop.dfs.core.windows.net/a?sv=1&sig=2":              "abfss://box@shop.dfs.core.windows.net/a",
		"webhdfs://nn:9870/a@b?delegation=x":                              "webhdfs://nn:9870/a@b",
		"what?.csv":                                                       "what?.csv",
	} {
		if got := source.Redact(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
