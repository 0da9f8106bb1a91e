package analysis

import (
	"cmp"
	"slices"

	"strata/internal/text"
)

// Add takes in the sizes of another file. Settle must follow the last.
func (s *Sizes) Add(more *Sizes) {
	parts := map[[2]string]*Part{}
	for _, part := range s.Parts {
		parts[[2]string{part.Kind, part.Name}] = part
	}
	for _, part := range more.Parts {
		sum := parts[[2]string{part.Kind, part.Name}]
		if sum == nil {
			sum = &Part{Name: part.Name, Kind: part.Kind, Column: part.Column}
			s.Parts = append(s.Parts, sum)
		}
		if sum.Plain += part.Plain; part.Plain < 0 || sum.Plain < part.Plain {
			sum.Plain = -1
		}
		for piece, bytes := range part.Pieces {
			sum.Pieces[piece] += bytes
		}
		sum.Encodings = addTrials(sum.Encodings, sum.Bytes, part.Encodings, part.Bytes)
		sum.Bytes, sum.Encoded, sum.Estimated = sum.Bytes+part.Bytes, sum.Encoded+part.Encoded, sum.Estimated || part.Estimated
	}
	s.Codecs, s.Size = addTrials(s.Codecs, s.Size, more.Codecs, more.Size), s.Size+more.Size
	for _, a := range more.Advice {
		if at := slices.IndexFunc(s.Advice, func(other Advice) bool { return other.Title == a.Title }); at >= 0 {
			s.Advice[at].Saves += a.Saves
		} else {
			a.Evidence = "in one file, " + a.Evidence
			s.Advice = append(s.Advice, a)
		}
	}
}

// addTrials counts bytes on which something was not tried as they are.
func addTrials(sum []Trial, before int64, more []Trial, bytes int64) []Trial {
	for _, t := range more {
		if !slices.ContainsFunc(sum, func(other Trial) bool { return other.Name == t.Name }) {
			t.Bytes = before
			sum = append(sum, t)
		}
	}
	for i := range sum {
		added := Trial{Bytes: bytes, Current: bytes == 0}
		if at := slices.IndexFunc(more, func(t Trial) bool { return t.Name == sum[i].Name }); at >= 0 {
			added = more[at]
		}
		sum[i].Bytes, sum[i].Current = sum[i].Bytes+added.Bytes, sum[i].Current && added.Current
	}
	return sum
}

// Settle puts everything in order, and words the savings.
func (s *Sizes) Settle() {
	smallest := func(a, b Trial) int { return cmp.Compare(a.Bytes, b.Bytes) }
	slices.SortStableFunc(s.Parts, func(a, b *Part) int { return cmp.Compare(b.Bytes, a.Bytes) })
	slices.SortStableFunc(s.Codecs, smallest)
	for _, part := range s.Parts {
		slices.SortStableFunc(part.Encodings, smallest)
	}
	slices.SortStableFunc(s.Advice, func(a, b Advice) int { return cmp.Or(cmp.Compare(b.Saves, a.Saves), cmp.Compare(a.Title, b.Title)) })
	for i := range s.Advice {
		if a := &s.Advice[i]; a.Saves > 0 {
			a.Gain = "saves about " + text.Size(a.Saves) + ", or " + text.Percent(a.Saves, s.Size) + " of the whole"
		}
	}
}
