package parquet

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"slices"

	"strata/internal/table"
)

// An encrypted part of a file is a module:
//
//	length (4)  nonce (12)  ciphertext  tag (16; none for a page's body under AES-GCM-CTR)
const nonceSize, tagSize, signatureSize = 12, 16, nonceSize + tagSize

// moduleType goes into a module's AAD, so that no module can stand in for another.
type moduleType byte

const (
	moduleFooter moduleType = iota
	moduleColumnMetaData
	moduleDataPage
	moduleDictionaryPage
	moduleDataPageHeader
	moduleDictionaryPageHeader
	moduleColumnIndex
	moduleOffsetIndex
	moduleBloomHeader
	moduleBloomBitset
)

func (t moduleType) String() string {
	return [...]string{
		"footer", "column metadata", "page body", "dictionary body", "page header", "dictionary header",
		"column index", "offset index", "bloom filter header", "bloom filter bitset",
	}[t]
}

type aesKey struct {
	block cipher.Block
	gcm   cipher.AEAD
}

func newAESKey(secret []byte) (*aesKey, error) {
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	return &aesKey{block, gcm}, err
}

// The first counters of CTR pages, and of the same stream within GCM.
const ctrStart, gcmStart = 1, 2

func (k *aesKey) ctr(nonce, ciphertext []byte, start uint32) []byte {
	plain := make([]byte, len(ciphertext))
	cipher.NewCTR(k.block, binary.BigEndian.AppendUint32(slices.Clip(nonce), start)).XORKeyStream(plain, ciphertext)
	return plain
}

// module says how to decrypt one. Without a key, locked says why.
type module struct {
	kind     moduleType
	key      *aesKey
	locked   error
	aad      []byte
	untagged bool
}

func (m *module) overhead() int {
	if m.untagged {
		return prefixSize + nonceSize
	}
	return prefixSize + signatureSize
}

// moduleLength is that of the module that starts data, with its prefix, or 0 if that is cut.
func moduleLength(data []byte) int64 {
	if len(data) < prefixSize {
		return 0
	}
	return prefixSize + int64(binary.LittleEndian.Uint32(data))
}

func (m *module) checkLength(claimed, room int64) error {
	if claimed < int64(m.overhead()) || claimed > room {
		return table.BadHeader.Errorf("the encrypted %s claims %d bytes, where %d to %d would fit", m.kind, claimed, m.overhead(), room)
	}
	return nil
}

// open decrypts and authenticates the module that starts data.
func (m *module) open(data []byte) ([]byte, error) {
	if m.key == nil {
		return nil, m.locked
	}
	if err := m.checkLength(moduleLength(data), int64(len(data))); err != nil {
		return nil, err
	}
	nonce, rest := data[prefixSize:][:nonceSize], data[prefixSize+nonceSize:moduleLength(data)]
	if m.untagged {
		return m.key.ctr(nonce, rest, ctrStart), nil
	}
	plain, err := m.key.gcm.Open(nil, nonce, rest, m.aad)
	if err != nil {
		return nil, table.BadTag.Errorf("the encrypted %s does not match its tag: it was changed or moved after it was written", m.kind)
	}
	return plain, nil
}

// fetch reads the module at an offset, which has so much room.
func (m *module) fetch(fetch fetcher, offset, room int64) ([]byte, error) {
	prefix, err := fetch(offset, min(prefixSize, room))
	if err == nil {
		err = m.checkLength(moduleLength(prefix), room)
	}
	if err != nil {
		return nil, err
	}
	return fetch(offset, moduleLength(prefix))
}

// fits tells a right key from a wrong one where the tag fails. It suits the footer and a column's metadata,
// whose Thrift both starts with a small number and a list; a wrong key gives that once in two million times.
func (k *aesKey) fits(data []byte) bool {
	const start = prefixSize + nonceSize
	if len(data) < start+3 {
		return true // no key is to blame
	}
	head := k.ctr(data[prefixSize:start], data[start:start+3], gcmStart)
	return head[0] == 0x15 && head[1]&^0x0e == 0 && head[2] == 0x19
}

// signs reports whether the nonce and tag that end a plaintext footer are those of the bytes before them.
func (m *module) signs(signed []byte) bool {
	content, signature := signed[:len(signed)-signatureSize], signed[len(signed)-signatureSize:]
	return slices.Equal(m.key.gcm.Seal(nil, signature[:nonceSize], content, m.aad)[len(content):], signature[nonceSize:])
}

func (m *module) cipherName() string {
	if m.untagged {
		return "AES-CTR"
	}
	return "AES-GCM"
}
