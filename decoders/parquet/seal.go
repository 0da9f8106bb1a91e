package parquet

import (
	"errors"
	"fmt"
	"sync"

	"strata/decoders/thrift"
	"strata/internal/table"
)

// seal is the encryption of one chunk.
type seal struct {
	// own says that it has a key of its own, and not the footer's. metadata is a module, if there is one.
	own                   bool
	keyMetadata, metadata []byte

	*encryption
	group, column int
	key           *aesKey
	// locked says why the chunk cannot be decrypted, if it cannot.
	locked error

	mu sync.Mutex
	// ordinals has the numbers of data pages by offset, as far as earlier pages and the offset index have told them.
	ordinals map[int64]int
}

func (m *chunkMeta) sealed() *seal {
	if m.seal == nil {
		m.seal = new(seal)
	}
	return m.seal
}

// read reads a ColumnCryptoMetaData.
func (s *seal) read(r *thrift.Reader, t thrift.Type) {
	for member := r.Enter(t); r.Next(&member); {
		s.own = member.ID == 2
		for f := r.Enter(member.Type); r.Next(&f); {
			if f.ID == 2 {
				s.keyMetadata = r.Bytes(f.Type)
			} else {
				r.Skip(f.Type)
			}
		}
	}
}

// unseal finds a chunk's key, and decrypts its metadata.
func (ft *footer) unseal(m *chunkMeta, group, column int) {
	s, l := m.seal, ft.leaves[column]
	if s.encryption, s.group, s.column = ft.encryption, group, column; ft.encryption == nil {
		s.encryption, s.locked = new(encryption), errors.New("the chunk is encrypted, but the footer names no algorithm")
		return
	}
	what, fits := fmt.Sprintf("column %q", l.column.Name), func(k *aesKey) bool { return k.fits(s.metadata) }
	if s.own {
		s.key, s.locked = s.find(what, s.keyMetadata, fits, l.path(), l.column.Name, l.top().name)
	} else {
		s.key, s.locked = s.find(what, s.footerKey, func(k *aesKey) bool { return k == ft.footerModule.key }, footerKeyName)
	}
	if s.locked != nil || s.metadata == nil {
		return
	}
	plain, err := s.module(moduleColumnMetaData, 0).open(s.metadata)
	if r := (thrift.Reader{Data: plain}); err == nil {
		m.readMetaData(&r, thrift.Struct)
		err = r.Err
	}
	if s.locked = err; ft.footerModule.key == nil {
		s.locked = s.blamePrefix(err)
	}
}

func (s *seal) module(kind moduleType, page int) *module {
	if kind == moduleDataPage || kind == moduleDataPageHeader {
		return s.encryption.module(kind, s.key, s.locked, s.group, s.column, page)
	}
	return s.encryption.module(kind, s.key, s.locked, s.group, s.column)
}

func (s *seal) number(offset int64, ordinal int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ordinals == nil {
		s.ordinals = map[int64]int{}
	}
	s.ordinals[offset] = ordinal
}

// sealedHeader decrypts the page header at an offset.
func (c *chunk) sealedHeader(fetch fetcher, offset, room int64) (pageHeader, error) {
	s := c.seal
	s.mu.Lock()
	ordinal, known := s.ordinals[offset]
	s.mu.Unlock()
	if !known && offset != c.start() {
		return pageHeader{}, errors.New("nothing says which page this is, and it cannot be decrypted without its number")
	}
	m := s.module(moduleDataPageHeader, ordinal)
	data, err := m.fetch(fetch, offset, room)
	if err != nil {
		return pageHeader{}, err
	}
	plain, err := m.open(data)
	body, next := moduleDataPage, ordinal+1
	if err != nil && offset == c.start() { // the footer does not always say that there is a dictionary
		if plain, _ = s.module(moduleDictionaryPageHeader, 0).open(data); plain != nil {
			m, body, next, err = s.module(moduleDictionaryPageHeader, 0), moduleDictionaryPage, 0, nil
		}
	}
	if err != nil {
		return pageHeader{}, err
	}
	h, err := parsePageHeader(plain, offset)
	h.length, h.sealed = len(data), &sealedPage{header: m, body: s.module(body, ordinal)}
	s.number(h.end(), next)
	return h, table.BadHeader.Wrap(err)
}

type sealedPage struct{ header, body *module }

// clearLevels is how much of a page's body precedes its module. parquet-java leaves the levels of
// version 2 in the clear, and Arrow does not.
func (h *pageHeader) clearLevels(stored []byte) int {
	if moduleLength(stored) == int64(h.stored) {
		return 0
	}
	return h.levelsLength()
}

func (h *pageHeader) decrypt(stored []byte) ([]byte, error) {
	levels := h.clearLevels(stored)
	plain, err := h.sealed.body.open(stored[levels:])
	if err == nil && levels+len(plain) != h.plainLength() || h.plainLength() < h.levelsLength() {
		return nil, table.BadHeader.Errorf("the encrypted body does not fill the page's %d bytes", h.stored)
	} else if levels > 0 {
		plain = append(stored[:levels:levels], plain...)
	}
	return plain, err
}

// indexBytes reads a column index or an offset index.
func (c *chunk) indexBytes(kind moduleType, at extent) ([]byte, error) {
	data, err := c.file.source.Once(at.offset, at.length)
	if err != nil || c.seal == nil {
		return data, err
	}
	return c.seal.module(kind, 0).open(data)
}
