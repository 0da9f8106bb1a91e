package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/colinmarc/hdfs/v2"
)

const bucket = "strata-test"

// TestMain hides the machine's own credentials, and keeps every SDK from looking for a metadata service.
func TestMain(m *testing.M) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "AZURE_") || strings.HasPrefix(name, "HADOOP_") {
			_ = os.Unsetenv(name)
		}
	}
	nowhere := filepath.Join(os.TempDir(), "strata-no-such-file")
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": nowhere, "AWS_SHARED_CREDENTIALS_FILE": nowhere, "HADOOP_CONF_DIR": nowhere,
		"AWS_ACCESS_KEY_ID": "stratatest", "AWS_SECRET_ACCESS_KEY": "stratatestsecret", "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
		"AZURE_STORAGE_ACCOUNT": "stratatest", "AZURE_STORAGE_KEY": "c3RyYXRhdGVzdHNlY3JldA==", "STORAGE_EMULATOR_HOST": "127.0.0.1:9",
	} {
		_ = os.Setenv(name, value)
	}
	log.SetOutput(io.Discard) // the proxy tells of each connection that it drops
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// service is a store under test, behind a proxy that can misbehave.
type service struct {
	*Stores
	dialect string
	// plainNames is for a real WebHDFS, whose Jersey on Java 8 fails on any percent-escape.
	plainNames bool
	// folder is a location of the test's own, and put writes below it.
	folder string
	put    func(name string, data []byte)

	mu sync.Mutex
	// faults are done to the next requests, one each: a status, "drop" or "cut".
	faults   []string
	requests int
}

func (s *service) inject(faults ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faults
}

type cutWriter struct {
	http.ResponseWriter
}

func (w cutWriter) Write(data []byte) (int, error) {
	_, _ = w.ResponseWriter.Write(data[:len(data)/2])
	_ = http.NewResponseController(w.ResponseWriter).Flush()
	panic(http.ErrAbortHandler)
}

func (s *service) proxy(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fault, code := "", 0
		s.mu.Lock()
		if s.requests++; len(s.faults) > 0 {
			fault, s.faults = s.faults[0], s.faults[1:]
		}
		s.mu.Unlock()
		switch _, notStatus := fmt.Sscan(fault, &code); {
		case notStatus == nil:
			w.WriteHeader(code)
		case fault == "drop":
			panic(http.ErrAbortHandler)
		case fault == "cut":
			next.ServeHTTP(cutWriter{w}, r)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func post(url string, data []byte) {
	response := must(http.DefaultClient.Do(must(http.NewRequest(http.MethodPost, url, bytes.NewReader(data)))))
	if response.Body.Close() != nil || response.StatusCode >= 300 && response.StatusCode != http.StatusConflict {
		panic(response.Status)
	}
}

// writer returns how to put a file in a real service, and makes the bucket.
func writer(t *testing.T, dialect, endpoint string) func(key string, data []byte) {
	direct := &Stores{Endpoint: endpoint}
	switch dialect {
	case "s3":
		client := must(direct.backend(t.Context(), address{scheme: "s3", host: bucket})).(*s3Bucket).client
		inRegion := func(o *s3.Options) { o.Region = "us-east-1" }
		_, _ = client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(bucket)}, inRegion)
		return func(key string, data []byte) {
			must(client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new(bucket), Key: &key, Body: bytes.NewReader(data)}, inRegion))
		}
	case "azure":
		direct.Endpoint += "/stratatest"
		client := must(direct.backend(t.Context(), address{scheme: "az", host: bucket})).(*azureContainer).client
		_, _ = client.Create(t.Context(), nil)
		return func(key string, data []byte) {
			must(client.NewBlockBlobClient(key).UploadBuffer(t.Context(), data, nil))
		}
	case "gcs":
		post(endpoint+"/storage/v1/b", []byte(`{"name":"`+bucket+`"}`))
		return func(key string, data []byte) {
			post(endpoint+"/upload/storage/v1/b/"+bucket+"/o?uploadType=media&name="+url.QueryEscape(key), data)
		}
	default:
		client := must(hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{parse(os.Getenv("STRATA_TEST_HDFS")).host}, User: "test"}))
		return func(key string, data []byte) {
			name := "/" + bucket + "/" + key
			must(0, errors.Join(client.MkdirAll(path.Dir(name), 0o755), client.RemoveAll(name)))
			file := must(client.Create(name))
			must(file.Write(data))
			for tries := 0; tries < 100 && hdfs.IsErrReplicating(file.Close()); tries++ {
				time.Sleep(20 * time.Millisecond)
			}
		}
	}
}

// newService takes a real server's address, or else starts a fake.
func newService(t *testing.T, dialect, realURL string) *service {
	s, own := &service{dialect: dialect, plainNames: dialect == "webhdfs" && realURL != ""}, fmt.Sprint(strings.ReplaceAll(t.Name(), "/", "-"), os.Getpid())
	fake := &fake{dialect: dialect, objects: map[string]fakeObject{}}
	upstream, put := http.Handler(fake), fake.put
	if realURL != "" {
		upstream, put = httputil.NewSingleHostReverseProxy(must(url.Parse(realURL))), writer(t, dialect, realURL)
	}
	server := httptest.NewServer(s.proxy(upstream))
	t.Cleanup(server.Close)
	s.Stores, s.put = &Stores{Endpoint: server.URL}, func(name string, data []byte) { put(own+"/"+name, data) }
	if dialect == "azure" {
		s.Endpoint += "/stratatest"
	}
	root := map[string]string{"s3": "s3:/", "gcs": "gs:/", "azure": "az:/", "http": server.URL, "hdfs": os.Getenv("STRATA_TEST_HDFS")}[dialect]
	s.folder = cmp.Or(root, "webhdfs://"+server.Listener.Addr().String()) + "/" + bucket + "/" + own
	return s
}

// eachService runs a test on the fakes, and on any real servers that the environment names.
func eachService(t *testing.T, test func(*testing.T, *service)) {
	run := func(name, dialect, realURL string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newService(t, dialect, realURL))
		})
	}
	for _, dialect := range []string{"http", "s3", "gcs", "azure", "webhdfs"} {
		run("fake-"+dialect, dialect, "")
		if realURL := os.Getenv("STRATA_TEST_" + strings.ToUpper(dialect)); realURL != "" {
			run(dialect, dialect, realURL)
		}
	}
	if os.Getenv("STRATA_TEST_HDFS") != "" {
		run("hdfs", "hdfs", os.Getenv("STRATA_TEST_WEBHDFS"))
	}
}
