package source

import "bytes"

const searchStep = 1 << 20

// ZerosFrom returns where the run of zeros starts that ends at an offset, looking no further back than another.
func (s *Source) ZerosFrom(least, end int64) (int64, error) {
	window := Window{Source: s}
	for step := int64(4096); end > least; step = searchStep {
		from := max(end-step, least)
		data, err := window.Bytes(from, end-from, 0)
		if err != nil {
			return 0, err
		}
		if end = from + int64(len(bytes.TrimRight(data, "\x00"))); end > from {
			break
		}
	}
	return end, nil
}

// Index returns the offset of the first pattern that lies wholly from one offset up to another, or -1.
func (s *Source) Index(pattern []byte, from, end int64) (int64, error) {
	window := Window{Source: s}
	for step := int64(32 << 10); from < end; from, step = from+step, min(2*step, searchStep) {
		data, err := window.Bytes(from, min(step+int64(len(pattern))-1, end-from), 0)
		if err != nil {
			return -1, err
		}
		if found := bytes.Index(data, pattern); found >= 0 {
			return from + int64(found), nil
		}
	}
	return -1, nil
}

// SearchBack offers accept each place of a pattern from one offset up to another, last first, until it takes one.
func (s *Source) SearchBack(pattern []byte, least, end int64, accept func(offset int64) (bool, error)) (found bool, err error) {
	window := Window{Source: s}
	for to := end; to > least; to -= searchStep {
		from := max(to-searchStep, least)
		data, err := window.Bytes(from, min(to+int64(len(pattern))-1, end)-from, 0)
		for at := bytes.LastIndex(data, pattern); at >= 0 && !found && err == nil; at = bytes.LastIndex(data[:at+len(pattern)-1], pattern) {
			found, err = accept(from + int64(at))
		}
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}
