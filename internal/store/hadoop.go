package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/user"
	"strings"

	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// fileSystem is HDFS, by either of its protocols. Paths start with a slash.
type fileSystem interface {
	stat(ctx context.Context, path string) (fileStatus, error)
	read(ctx context.Context, path string, dst []byte, offset int64) error
	readFolder(ctx context.Context, path string) ([]fileStatus, error)
}

// fileStatus has WebHDFS's names.
type fileStatus struct {
	PathSuffix, Type                            string
	Length, BlockSize, FileID, ModificationTime int64
}

const folderType = "DIRECTORY"

func (s fileStatus) version() string { return fmt.Sprint(s.FileID, s.ModificationTime, s.Length) }

// hadoop makes a backend of a file system. HDFS has no conditional reads, so the version is asked for after each.
type hadoop struct{ fileSystem }

func (h hadoop) get(ctx context.Context, key string, want span, version string) (*reply, error) {
	path, earlier := "/"+key, 1
	if want.offset < 0 {
		before, err := h.stat(ctx, path)
		if err != nil {
			return nil, err
		} else if before.Type == folderType {
			return nil, ErrFolder
		}
		want, version, earlier = want.within(before.Length), before.version(), 2
	}
	data := make([]byte, want.length)
	var readErr error
	if len(data) > 0 {
		readErr = h.read(ctx, path, data, want.offset)
	}
	after, err := h.stat(ctx, path)
	if err == nil && after.version() != version {
		return nil, errReplaced
	}
	return &reply{body: io.NopCloser(bytes.NewReader(data)), offset: want.offset, size: after.Length, version: version, blockSize: after.BlockSize, earlier: earlier}, cmp.Or(err, readErr)
}

// list gives a folder for each page. The token is the folders that are still to be listed.
func (h hadoop) list(ctx context.Context, prefix string, deep bool, page string) (entries []Entry, next string, err error) {
	const separator = "\x00"
	folder, next, _ := strings.Cut(cmp.Or(page, prefix), separator)
	statuses, err := h.readFolder(ctx, "/"+strings.TrimSuffix(folder, "/"))
	for _, s := range statuses {
		if name, isFolder := folder+s.PathSuffix, s.Type == folderType; isFolder && deep && !Hidden(s.PathSuffix) {
			next = name + "/" + separator + next
		} else if s.PathSuffix != "" {
			entries = append(entries, Entry{name, isFolder, s.Length})
		}
	}
	return entries, next, err
}

// hadoopUser is the name in a URL, or else the one that Hadoop's own clients would give.
func hadoopUser(host string) (name, rest string) {
	if name, rest, named := strings.Cut(host, "@"); named {
		return name, rest
	}
	if own, err := user.Current(); err == nil {
		name = own.Username
	}
	return cmp.Or(os.Getenv("HADOOP_USER_NAME"), name), host
}

func loadHadoopSettings() (hadoopconf.HadoopConf, error) {
	settings, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, fmt.Errorf("in HADOOP_CONF_DIR: %w", err)
	}
	return settings, nil
}
