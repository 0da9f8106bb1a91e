package table

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"strings"
)

// Keys is what a user has given to decrypt files with.
type Keys struct {
	ByName map[string][]byte
	// AADPrefix is the identity that a file was bound to, if it was given.
	AADPrefix *string
}

// AADPrefix stands among the names of missing keys for that prefix.
const AADPrefix = "the AAD prefix"

// ErrBadKey is the error for a key that is misspelt. It quotes nothing, as any part may be the secret.
var ErrBadKey = errors.New("a key is NAME=BASE64, where the second part encodes 16, 24 or 32 bytes")

// With returns the keys and those of some lines of NAME=BASE64. It passes over blank lines and comments.
func (k Keys) With(lines string) (Keys, error) {
	all := map[string][]byte{}
	maps.Copy(all, k.ByName)
	for number, line := range strings.Split(strings.TrimPrefix(lines, "\ufeff"), "\n") {
		line, _, _ = strings.Cut(strings.TrimPrefix(line, "export "), " #")
		if line = strings.TrimRight(strings.TrimSpace(line), `="'`); line == "" || line[0] == '#' {
			continue
		}
		at := strings.LastIndexByte(line, '=') // a name may have the sign too
		key, err := base64.RawStdEncoding.DecodeString(strings.Trim(line[at+1:], ` "'`))
		if at > 0 && err == nil && (len(key) == 16 || len(key) == 24 || len(key) == 32) {
			all[strings.TrimSpace(line[:at])] = key
		} else if strings.Contains(lines, "\n") {
			return k, fmt.Errorf("line %d: %w", number+1, ErrBadKey)
		} else {
			return k, ErrBadKey
		}
	}
	return Keys{all, k.AADPrefix}, nil
}

// Locked is the error for what cannot be decrypted with the keys that were given. It says nothing against the file.
type Locked struct {
	// Code is MissingKey or WrongKey.
	Code Code
	// Key names what would open it.
	Key     string
	Message string
}

func (e *Locked) Error() string { return e.Message }

// Is makes it count as valid but unreadable.
func (e *Locked) Is(target error) bool { return target == errors.ErrUnsupported }
