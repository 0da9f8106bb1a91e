package table

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestAJobThatWouldWaitHelpsTheOneAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The first job cannot leave the first column until someone has read its second.
		helped := make(chan struct{})
		columns := make([]column[int], 2)
		for i := range columns {
			columns[i].changed.L, columns[i].Path = &columns[i].mu, []int{i}
			columns[i].Read = func(slice Slice[int], v *Vector) error {
				if v.Ints = []int64{slice.Row, int64(i)}; slice.Row == 0 && i == 0 {
					<-helped
				} else if slice.Row == 0 {
					close(helped)
				}
				return nil
			}
		}
		for turn := range 2 {
			go func() {
				var batch Batch
				err := decode(columns, Slice[int]{Row: int64(turn), Rows: 1}, turn, 1, &batch)
				for i, v := range batch.Children {
					if err != nil || !slices.Equal(v.Ints, []int64{int64(turn), int64(i)}) {
						t.Errorf("job %d has %v in column %d: %v", turn, v.Ints, i, err)
					}
				}
			}()
			synctest.Wait()
		}
	})
}
