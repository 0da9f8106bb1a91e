package table

import "testing"

func TestADictionaryLastsAsLongAsAnyHolder(t *testing.T) {
	d := &Dictionary{Values: Vector{Len: 1, Ints: []int64{7}}}
	var a, b Vector
	a.Use(d)
	a.Use(d)
	b.Use(d)
	for i, release := range []func(){d.Release, a.Reset, a.Reset, b.Reset} {
		if len(d.Values.Ints) == 0 {
			t.Fatalf("it is gone before release %d", i)
		}
		release()
	}
	if len(d.Values.Ints) > 0 {
		t.Error("it outlasts its holders")
	}
}
