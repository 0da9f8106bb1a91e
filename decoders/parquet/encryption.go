package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"strata/decoders/thrift"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const footerKeyName = "footer"

// encryption is how a file is encrypted, with the keys that were given for it.
type encryption struct {
	name      string
	ctr       bool
	prefix    []byte
	unique    []byte
	supply    bool
	footerKey []byte // its metadata

	keys map[string]*aesKey
	// refusal, if set, is why no key is of use.
	refusal error
}

func (e *encryption) readAlgorithm(r *thrift.Reader, t thrift.Type) {
	for member := r.Enter(t); r.Next(&member); {
		if member.ID < 1 || member.ID >= len(encryptionIDL.Fields) {
			e.name, e.refusal = "unknown", layout.Unsupported("encryption algorithm %d is newer than strata", member.ID)
			r.Skip(member.Type)
			continue
		}
		e.name, e.ctr = encryptionIDL.Fields[member.ID].Name, member.ID == 2
		for f := r.Enter(member.Type); r.Next(&f); {
			switch f.ID {
			case 1:
				e.prefix = r.Bytes(f.Type)
			case 2:
				e.unique = r.Bytes(f.Type)
			case 3:
				e.supply = r.Bool(f.Type)
			default:
				r.Skip(f.Type)
			}
		}
	}
}

func (e *encryption) take(given table.Keys) (err error) {
	switch {
	case e.refusal != nil:
	case given.AADPrefix == nil && e.supply:
		e.refusal = &table.Locked{Code: table.MissingKey, Key: table.AADPrefix, Message: "the file is encrypted under a prefix that it does not store; give that with --aad-prefix"}
	case given.AADPrefix != nil && e.supply:
		e.prefix = []byte(*given.AADPrefix)
	case given.AADPrefix != nil && *given.AADPrefix != string(e.prefix):
		e.refusal = &table.Locked{Code: table.WrongKey, Key: table.AADPrefix, Message: fmt.Sprintf("the file is encrypted under the AAD prefix %q, not under the one given", e.prefix)}
	}
	e.keys = map[string]*aesKey{}
	for name, secret := range given.ByName {
		if e.keys[name], err = newAESKey(secret); err != nil {
			return err
		}
	}
	return nil
}

// find returns the first key given under one of some names for which fits is true. what is the subject of its errors.
func (e *encryption) find(what string, metadata []byte, fits func(*aesKey) bool, names ...string) (*aesKey, error) {
	locked := &table.Locked{Code: table.MissingKey, Key: names[0], Message: fmt.Sprintf("%s is encrypted; give its key with --key %s=BASE64", what, names[0])}
	if shown := string(metadata); len(shown) > 0 && len(shown) <= 64 && text.Safe(shown) == shown {
		locked.Message += fmt.Sprintf(" (the file calls it %q)", shown)
	}
	if len(e.keys) > 0 {
		locked.Message += "; none of those given has that name"
	}
	for _, name := range append([]string{string(metadata)}, names...) {
		if key := e.keys[name]; key != nil && (e.refusal != nil || fits(key)) {
			return key, e.refusal
		} else if key != nil {
			locked.Code, locked.Message = table.WrongKey, fmt.Sprintf("%s is encrypted, and the key given for it is the wrong one", what)
		}
	}
	return nil, locked
}

// module takes the ordinals of the row group, the column and the page, as far as its kind has them.
func (e *encryption) module(kind moduleType, key *aesKey, locked error, ordinals ...int) *module {
	m := &module{kind: kind, locked: locked, aad: slices.Concat(e.prefix, e.unique, []byte{byte(kind)})}
	if m.untagged = e.ctr && (kind == moduleDataPage || kind == moduleDictionaryPage); locked == nil {
		m.key = key
	}
	for _, ordinal := range ordinals {
		m.aad = append(m.aad, byte(ordinal), byte(ordinal>>8))
	}
	return m
}

// blamePrefix names the likelier cause where the first tag to be tried fails under a key that fits.
func (e *encryption) blamePrefix(err error) error {
	if err == nil || !e.supply || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return &table.Locked{Code: table.WrongKey, Key: table.AADPrefix, Message: "the AAD prefix given is the wrong one, or else the file has changed; the key itself fits"}
}

// sealedFooter is a FileCryptoMetaData and the module after it.
type sealedFooter struct {
	*encryption
	*module
	// start is where in the footer the module starts.
	start int64
	plain []byte
}

func (f *file) sealedFooter() (*sealedFooter, error) {
	return f.lazySealed.Get(func() (*sealedFooter, error) {
		data, err := f.source.Pin(f.footerOffset, f.footerLength)
		if err != nil {
			return nil, err
		}
		e, r := new(encryption), thrift.Reader{Data: data}
		for field := (thrift.Field{}); r.Next(&field); {
			switch field.ID {
			case 1:
				e.readAlgorithm(&r, field.Type)
			case 2:
				e.footerKey = r.Bytes(field.Type)
			default:
				r.Skip(field.Type)
			}
		}
		if err := cmp.Or(r.Err, e.take(f.keys)); err != nil {
			return nil, &layout.Fault{Path: "/footer", Offset: f.footerOffset + int64(r.ErrAt), Err: err}
		}
		sealed := data[r.At:]
		key, locked := e.find("the footer", e.footerKey, func(k *aesKey) bool { return k.fits(sealed) }, footerKeyName)
		s := &sealedFooter{encryption: e, module: e.module(moduleFooter, key, locked), start: int64(r.At)}
		if s.plain, err = s.open(sealed); err != nil {
			return s, &layout.Fault{Path: "/footer", Offset: f.footerOffset + s.start, Err: e.blamePrefix(err)}
		}
		return s, nil
	})
}

// footerBytes returns the FileMetaData, or at least so much of it, and the offset of the bytes that it comes from.
func (f *file) footerBytes(length int64) (data []byte, offset int64, err error) {
	if !f.encryptedFooter {
		data, err = f.source.Pin(f.footerOffset, length)
		return data, f.footerOffset, err
	}
	s, err := f.sealedFooter()
	if err != nil {
		return nil, 0, err
	}
	return s.plain, f.footerOffset + s.start + prefixSize + nonceSize, nil
}

// unlock finishes a footer that names an algorithm or was encrypted. end is where its Thrift ends.
func (f *file) unlock(ft *footer, end int) error {
	if f.encryptedFooter {
		s, _ := f.sealedFooter() // the footer came from it
		ft.encryption, ft.footerModule = s.encryption, s.module
	} else if err := cmp.Or(ft.encryption.take(f.keys), ft.verifySignature(end)); err != nil {
		return ft.fault(end, err)
	}
	// The skim saw only what is left in the clear.
	ft.totals = make([]columnTotals, len(ft.leaves))
	var meta chunkMeta
	for group := range ft.rows {
		for column := range ft.leaves {
			ft.chunkMeta(&meta, group, column)
			ft.count(&meta, column, f.footerOffset)
		}
	}
	return nil
}

// verifySignature passes if no key was given for the footer, since the columns in the clear need none.
func (ft *footer) verifySignature(end int) error {
	e := ft.encryption
	if len(ft.data) < end+signatureSize {
		return errors.New("the footer names an encryption algorithm, but has no signature")
	}
	key, locked := e.find("the footer", e.footerKey, func(k *aesKey) bool { return e.module(moduleFooter, k, nil).signs(ft.data[:end+signatureSize]) }, footerKeyName)
	ft.footerModule = e.module(moduleFooter, key, locked)
	if wrong, ok := errors.AsType[*table.Locked](locked); ok && wrong.Code == table.WrongKey {
		if e.refusal == nil {
			wrong.Message = "the footer's signature fails: the key or AAD prefix given is the wrong one, or else the footer has changed"
		}
		return wrong
	}
	return nil
}

// wantsKey reports whether an error is for lack of the right key.
func wantsKey(err error) bool { return errors.As(err, new(*table.Locked)) }
