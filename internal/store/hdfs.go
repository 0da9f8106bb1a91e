package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// cluster is HDFS over its own RPC.
type cluster struct {
	options hdfs.ClientOptions

	mu     sync.Mutex
	client *hdfs.Client
}

func newHDFS(a address) (backend, error) {
	settings, err := loadHadoopSettings()
	if err != nil {
		return nil, err
	}
	c := &cluster{options: hdfs.ClientOptionsFromConf(settings)}
	if c.options.KerberosClient != nil {
		return nil, errors.New("this cluster needs Kerberos, which strata lacks; webhdfs:// takes ?delegation=TOKEN")
	}
	name, host := hadoopUser(a.host)
	switch members := settings.NamenodesForNameservice(host); {
	case members != nil:
		c.options.Addresses = members
	case host != "" && (&url.URL{Host: host}).Port() == "":
		c.options.Addresses = []string{host + ":8020"}
	case host != "":
		c.options.Addresses = []string{host}
	case c.options.Addresses == nil:
		return nil, errors.New("which cluster? Write hdfs://HOST:PORT/PATH, or set HADOOP_CONF_DIR")
	}
	dial := (&net.Dialer{Timeout: patience / 3}).DialContext
	c.options.User, c.options.NamenodeDialFunc, c.options.DatanodeDialFunc = name, dial, dial
	c.options.NamenodeReadTimeout, c.options.NamenodeWriteTimeout = patience, patience
	return hadoop{c}, nil
}

// use connects afresh after a failure, since a client leaves a name node that has failed alone for a while.
func (c *cluster) use(work func(*hdfs.Client) error) (err error) {
	c.mu.Lock()
	if c.client == nil {
		c.client, err = hdfs.NewClient(c.options)
	}
	client := c.client
	if c.mu.Unlock(); err != nil {
		return fmt.Errorf("cannot reach the name node at %s: %w", strings.Join(c.options.Addresses, " or "), err)
	}
	switch err = work(client); {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return access{}.refusal(&http.Response{StatusCode: http.StatusNotFound}, "")
	case errors.Is(err, fs.ErrPermission):
		return &failure{status: http.StatusForbidden, message: deniedTo(c.options.User)}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client == client {
		c.client, _ = nil, client.Close()
	}
	return err
}

func deniedTo(name string) string {
	return fmt.Sprintf("denied: the user %q may not read it; HADOOP_USER_NAME names another", name)
}

func statusOf(info fs.FileInfo) fileStatus {
	raw := info.Sys().(*hdfs.FileStatus)
	s := fileStatus{info.Name(), "FILE", info.Size(), int64(raw.GetBlocksize()), int64(raw.GetFileId()), int64(raw.GetModificationTime())}
	if info.IsDir() {
		s.Type = folderType
	}
	return s
}

func (c *cluster) stat(_ context.Context, path string) (s fileStatus, err error) {
	err = c.use(func(client *hdfs.Client) error {
		info, err := client.Stat(path)
		if err == nil {
			s = statusOf(info)
		}
		return err
	})
	return s, err
}

func (c *cluster) read(_ context.Context, path string, dst []byte, offset int64) error {
	return c.use(func(client *hdfs.Client) error {
		file, err := client.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if err = file.SetDeadline(time.Now().Add(patience)); err == nil {
			_, err = file.ReadAt(dst, offset)
		}
		return err
	})
}

func (c *cluster) readFolder(_ context.Context, path string) (statuses []fileStatus, err error) {
	err = c.use(func(client *hdfs.Client) error {
		infos, err := client.ReadDir(path)
		for _, info := range infos {
			statuses = append(statuses, statusOf(info))
		}
		return err
	})
	return statuses, err
}
