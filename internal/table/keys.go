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

// errBadKey is the error for a key that is misspelt. It quotes nothing, as any part may be the secret.
var errBadKey = errors.New("a key is NAME=BASE64, where the second part encodes 16, 24 or 32 bytes")

// With returns the keys and one of NAME=BASE64.
func (k Keys) With(line string) (Keys, error) {
	line = strings.TrimRight(strings.TrimSpace(line), `="'`)
	name, encoded, _ := strings.CutLast(line, "=") // a name may have the sign too
	key, err := base64.RawStdEncoding.DecodeString(strings.Trim(encoded, ` "'`))
	if name == "" || err != nil || len(key) != 16 && len(key) != 24 && len(key) != 32 {
		return k, errBadKey
	}
	all := map[string][]byte{}
	maps.Copy(all, k.ByName)
	all[strings.TrimSpace(name)] = key
	return Keys{all, k.AADPrefix}, nil
}

// WithLines is With for each line of a file. A line that is no key may be blank, or a comment.
func (k Keys) WithLines(lines string) (Keys, error) {
	for number, line := range strings.Split(strings.TrimPrefix(lines, "\ufeff"), "\n") {
		line = strings.TrimSpace(strings.TrimPrefix(line, "export "))
		more, err := k.With(line)
		if bare, _, _ := strings.Cut(" "+line, " #"); err != nil && strings.TrimSpace(bare) == "" {
			continue
		} else if err != nil {
			more, err = k.With(bare)
		}
		if k = more; err != nil {
			return k, fmt.Errorf("line %d: %w", number+1, err)
		}
	}
	return k, nil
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
