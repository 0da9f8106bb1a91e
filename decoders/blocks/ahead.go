package blocks

import (
	"io"

	"strata/decoders/codecs"
	"strata/decoders/stream"
	"strata/internal/memory"
	"strata/internal/table"
)

// Ahead reads a long block's bytes, while other cores decompress its next pieces. It needs no closing.
type Ahead struct {
	// take gets the pieces in order. decode, if set, then works on them side by side.
	take   func(dst []byte) ([]byte, error)
	decode codecs.Codec

	queue []*portion
	// turn brings the next piece the outcome of taking the one before.
	turn    chan error
	current *portion
	rest    []byte
	err     error
}

type portion struct {
	taken, decoded []byte
	done           chan error
}

// PieceSize is the size of the pieces of ReadAhead, which stay in cache.
const PieceSize = 256 << 10

// ReadAhead reads from a stream.
func ReadAhead(r io.Reader) *Ahead {
	return DecodeAhead(func(dst []byte) ([]byte, error) {
		return stream.ReadMore(r, memory.Grow(dst[:0], PieceSize), PieceSize)
	}, nil)
}

// DecodeAhead reads from pieces that can each be decoded alone. take ends them with io.EOF.
func DecodeAhead(take func(dst []byte) ([]byte, error), decode codecs.Codec) *Ahead {
	const pieces = 6
	a := &Ahead{take: take, decode: decode, turn: make(chan error, 1)}
	a.turn <- nil
	for range pieces {
		a.start(&portion{done: make(chan error, 1)})
	}
	return a
}

func (a *Ahead) start(p *portion) {
	turn, next := a.turn, make(chan error, 1)
	a.turn, a.queue = next, append(a.queue, p)
	go func() {
		err := <-turn
		if p.taken, p.decoded = p.taken[:0], p.decoded[:0]; err == nil {
			err = table.Guard(func() (err error) {
				p.taken, err = a.take(p.taken)
				return err
			})
		}
		if next <- err; a.decode == nil {
			p.decoded = p.taken
		} else if err == nil {
			err = table.Guard(func() (err error) {
				p.decoded, err = a.decode(p.decoded, p.taken, codecs.MaxBlock)
				return err
			})
		}
		p.done <- err
	}()
}

func (a *Ahead) Read(dst []byte) (int, error) {
	for len(a.rest) == 0 {
		if a.err != nil {
			return 0, a.err
		} else if a.current != nil {
			a.start(a.current)
		}
		a.current, a.queue = a.queue[0], a.queue[1:]
		a.err = <-a.current.done
		a.rest = a.current.decoded
	}
	n := copy(dst, a.rest)
	a.rest = a.rest[n:]
	return n, nil
}
