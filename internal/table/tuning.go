package table

// Tunable is a ColumnStore whose writers have a choice of encodings.
type Tunable interface {
	// Encoders lists those that suit a leaf column, the plainest first.
	Encoders(column int) []Encoder
}

// Encoder encodes values as a writer would, for estimates.
type Encoder struct {
	// Name is as a Summary has it, and Setting says how to ask the usual writers for it.
	Name, Setting string
	// Append encodes a vector that has no nulls and no dictionary.
	Append func(dst []byte, v *Vector) []byte
	// Indices is set for a dictionary. Append is then for its entries, and for the values that
	// come once those take more than Limit bytes.
	Indices func(dst []byte, indices []int64) []byte
	Limit   int
	// Ordered says that it gains from sorted values.
	Ordered bool
}

// Settings say how to ask a format's usual writers for something. Those that it lacks are empty.
type Settings struct {
	// Codec has {codec} for the name of one.
	Codec, NoCodec                    string
	UnitSize, Statistics, NoOwnSchema string
}

// Evolution is the rules by which a format's readers take files of another schema.
type Evolution struct {
	// Rules completes "The rules are …".
	Rules string
	// ByIdentity says that a field's id counts before its name.
	ByIdentity bool
	// Converts reports whether a leaf can be read as another of a different type.
	Converts func(written, read *Field) bool
}

// Resolver is a File that knows the rules in more detail than Fields can tell.
type Resolver interface {
	// Obstacles says why this file's schema cannot read every row of another file of its format.
	Obstacles(written File) []string
}
