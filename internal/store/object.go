package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"strata/internal/source"
)

// object is one version of a remote file.
type object struct {
	backend
	key, version string
	size         int64
}

var errReplaced = &failure{http.StatusPreconditionFailed, "the file has been replaced since it was opened; open it again", 0}

// open gets the size, the version and the tail, where the service allows that in one request.
func (o *object) open(ctx context.Context, name string, progress Progress) (src *source.Source, err error) {
	err = persist(ctx, func(ctx context.Context, alive func()) error {
		want := span{-1, source.RemoteBlock}
		r, err := o.get(ctx, o.key, want, "")
		// Some servers that take ranges ignore those that count from the end.
		if err == nil && r.unranged && r.size > want.length {
			_ = r.body.Close()
			if r, err = o.get(ctx, o.key, want.within(r.size), ""); err == nil {
				r.earlier++
			}
		}
		if status(err) == http.StatusRequestedRangeNotSatisfiable { // the answer for a file of no bytes
			r = &reply{body: http.NoBody}
		} else if err != nil {
			return err
		}
		defer r.body.Close()
		body := watched{r.body, func(int) { alive() }}
		if r.unranged && (r.size < 0 || r.size > want.length) {
			src, err = source.Spool(name, watched{body, counter(progress, r.size)})
			return err
		}
		if want = want.within(r.size); r.size < 0 || r.offset != want.offset {
			return &failure{message: "the server's answer does not say which bytes of the file it holds"}
		}
		o.version, o.size = r.version, r.size
		tail := make([]byte, want.length)
		if n, err := io.ReadFull(body, tail); err != nil {
			if r.earlier++; o.fetch(ctx, tail[n:], want.offset+int64(n)) != nil {
				return err
			}
		}
		src = source.NewRemote(name, r.size, tail, r.earlier+1, o.fetch)
		src.BlockSize = r.blockSize
		return nil
	})
	return src, err
}

// fetch goes on from wherever an answer stops short.
func (o *object) fetch(ctx context.Context, dst []byte, offset int64) error {
	for len(dst) > 0 {
		err := persist(ctx, func(ctx context.Context, alive func()) error {
			r, err := o.get(ctx, o.key, span{offset, int64(len(dst))}, o.version)
			switch code := status(err); {
			case code == http.StatusPreconditionFailed || code == http.StatusRequestedRangeNotSatisfiable:
				return errReplaced
			case code == http.StatusNotFound:
				return &failure{message: "the file has been removed since it was opened"}
			case err != nil:
				return err
			}
			defer r.body.Close()
			if r.version != o.version || r.size != o.size && r.size >= 0 {
				return errReplaced
			} else if r.offset != offset {
				return &failure{message: fmt.Sprintf("the server was asked for byte %d on, but sent byte %d on", offset, r.offset)}
			}
			n, err := io.ReadFull(watched{r.body, func(int) { alive() }}, dst)
			if dst, offset = dst[n:], offset+int64(n); n > 0 {
				return nil
			}
			return errors.Join(errors.New("the answer has no bytes"), err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
