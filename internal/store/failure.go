package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"

	"strata/internal/source"
)

// failure is a service's refusal, in words that say what to do.
type failure struct {
	// status is HTTP's, or the one that means the same.
	status  int
	message string
	wait    time.Duration
}

func (f *failure) Error() string { return f.message }

func status(err error) int {
	if f, refused := errors.AsType[*failure](err); refused {
		return f.status
	}
	return 0
}

func isMissing(err error) bool { return status(err) == http.StatusNotFound }

// access says who is asking a service, for the advice that goes with a refusal.
type access struct {
	// as names the credentials. Without any, lack says why, and remedy how to give some.
	as, lack, remedy string
}

// refusal takes the service's own code for it, if there is one. Its prose is left out, as it may quote a signature.
func (a access) refusal(response *http.Response, code string) *failure {
	f := &failure{status: response.StatusCode}
	detail := strings.TrimSpace(fmt.Sprint(f.status, " ", cmp.Or(code, http.StatusText(f.status))))
	switch denied := f.status == http.StatusUnauthorized || f.status == http.StatusForbidden; {
	case f.status == http.StatusNotFound:
		f.message = fmt.Sprintf("not found (%s): check the name, in which letter case counts", detail)
	case denied && a.as == "" && a.lack != "":
		f.message = fmt.Sprintf("no credentials, and it is not public (%s): %s; %s", detail, a.lack, a.remedy)
	case denied && a.as == "":
		f.message = fmt.Sprintf("denied (%s): %s", detail, a.remedy)
	case denied:
		f.message = fmt.Sprintf("denied (%s): check that %s are current and may read it; --anonymous goes without them", detail, a.as)
	default:
		f.message = "the server answered " + detail
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		f.wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(response.Header.Get("Retry-After")); err == nil {
		f.wait = time.Until(at)
	}
	return f
}

// passing are the statuses that S3, GCS and Azure all say to try again.
var passing = []int{http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
	http.StatusServiceUnavailable, http.StatusGatewayTimeout}

const (
	mostTries = 6
	// patience is how long a request may go without a byte, and longestWait the most that Retry-After is granted.
	patience, longestWait = 30 * time.Second, 30 * time.Second
)

var errSilent = fmt.Errorf("no answer for %s", patience)

// persist tries something until it succeeds or is refused, waiting ever longer in between.
// try calls alive whenever bytes arrive.
func persist(ctx context.Context, try func(ctx context.Context, alive func()) error) error {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = 100*time.Millisecond, 2
	for tries, silences := 1, 0; ; tries++ {
		attempt, cancel := context.WithCancelCause(ctx)
		watchdog := time.AfterFunc(patience, func() { cancel(errSilent) })
		err := try(attempt, func() { watchdog.Reset(patience) })
		if !watchdog.Stop() && err != nil {
			err, silences = errSilent, silences+1
		}
		if cancel(nil); err == nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		wait := waits.NextBackOff()
		if f, refused := errors.AsType[*failure](err); errors.Is(err, ErrFolder) || refused && !slices.Contains(passing, f.status) {
			return err
		} else if refused {
			wait = min(max(wait, f.wait), longestWait)
		}
		if lookup, failed := errors.AsType[*net.DNSError](err); failed && lookup.IsNotFound || errors.As(err, new(*tls.CertificateVerificationError)) {
			return unreachable(err, "")
		} else if tries == mostTries || silences == 2 {
			return unreachable(err, fmt.Sprintf("; gave up after %d tries", tries))
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

// unreachable keeps only an error's words, and of those no URL.
func unreachable(err error, after string) error {
	if request, wraps := errors.AsType[*url.Error](err); wraps {
		err = request.Err
	}
	return &failure{message: strings.ReplaceAll(source.Redact(err.Error()), "\n", ": ") + after}
}
