package table

import (
	"cmp"
	"errors"
	"fmt"

	"strata/layout"
)

// Severity says how much a finding matters.
type Severity uint8

// An Error makes readers fail or give wrong answers. A Warning is what they work around.
const (
	Error Severity = iota
	Warning
	Note
)

func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// Code names a kind of finding. Scripts rely on these; docs/check.md lists them.
type Code string

// The codes.
const (
	CRCMismatch    Code = "crc-mismatch"
	BadSync        Code = "bad-sync"
	BadCompression Code = "bad-compression"
	BadHeader      Code = "bad-header"
	BadMetadata    Code = "bad-metadata"
	BadLevels      Code = "bad-levels"
	BadIndex       Code = "bad-dictionary-index"
	BadValues      Code = "bad-values"
	BadUTF8        Code = "bad-utf8"
	BadText        Code = "malformed-text"
	CountMismatch  Code = "count-mismatch"
	SizeMismatch   Code = "size-mismatch"
	BadOffset      Code = "bad-offset"
	Overlap        Code = "overlap"
	Gap            Code = "gap"
	FalseBounds    Code = "false-bounds"
	FalseNulls     Code = "false-null-count"
	FalsePosition  Code = "false-position"
	FalseOrder     Code = "false-order"
	FalseBloom     Code = "false-bloom"
	WriterQuirk    Code = "writer-quirk"
	RaggedRows     Code = "ragged-rows"
	NulledValues   Code = "nulled-values"
	AlteredValues  Code = "altered-values"
	Truncated      Code = "truncated"
	StillWriting   Code = "still-writing"
	ZeroTail       Code = "zero-tail"
	Concatenated   Code = "concatenated"
	ErrorPage      Code = "error-page"
	LFSPointer     Code = "lfs-pointer"
	Wrapped        Code = "wrapped"
	UnknownFormat  Code = "unknown-format"
	Straddles      Code = "straddles-blocks"
	BadTag         Code = "bad-tag"
	MissingKey     Code = "missing-key"
	WrongKey       Code = "wrong-key"
	NotSupported   Code = "unsupported"
)

// Advice says what to do about each code.
func Advice() map[Code]string {
	const (
		restore = "Copy or write the file again. Failing that, strata cat --skip-corrupt prints the rows that are whole."
		rewrite = "Rewrite the file with a newer or another writer. Until then, queries that skip by this may miss rows, cat --where too."
	)
	return map[Code]string{
		CRCMismatch: restore, BadSync: restore, BadCompression: restore, BadHeader: restore, BadLevels: restore, BadIndex: restore,
		BadValues: restore, CountMismatch: restore, BadOffset: restore, Overlap: restore,
		FalseBounds: rewrite, FalseNulls: rewrite, FalsePosition: rewrite, FalseOrder: rewrite, FalseBloom: rewrite,
		BadMetadata:   "Copy or write the file again. Failing that, --schema-from takes the schema of a sound sibling.",
		BadUTF8:       "Find out what the writer was given. Strict readers refuse the column; strata cat escapes such bytes.",
		BadText:       "Mend the text at that line. strata cat --skip-corrupt prints the other rows.",
		SizeMismatch:  "Nothing, unless a reader complains: the values do not depend on this size.",
		Gap:           "Nothing, if the number of rows is as you expect. strata hex shows the bytes.",
		WriterQuirk:   "Nothing: current readers work around this.",
		RaggedRows:    "Look at those lines for a delimiter or line end that should have been quoted.",
		NulledValues:  "Give the column a wider type in the schema, name the null text with --null, or mend the values.",
		AlteredValues: "Give the column a wider type in the schema, if the lost part matters.",
		Truncated:     "Wait for the writer, or copy the file again. strata cat --skip-corrupt prints what is whole; a lost footer takes --schema-from.",
		StillWriting:  "Check again once the writer has finished.",
		ZeroTail:      "Copy the file again: room was made for it, but a crash or a broken download left that unfilled.",
		Concatenated:  "Cut the file in two at that byte, with head -c and tail -c, and keep the parts as separate files.",
		ErrorPage:     "Read the page, and download the file again with the right address and credentials.",
		LFSPointer:    "Run git lfs pull.",
		Wrapped:       "Decompress the file. The format compresses itself, and needs to be read from its end.",
		UnknownFormat: "If you know the format, name it with --input-format, or give a sound sibling with --schema-from.",
		Straddles:     "Nothing, unless scans are slow: a task has to fetch the rest from another machine. Give the writer the cluster's block size.",
		BadTag:        restore,
		MissingKey:    "Give the key with --key or --key-file. Nothing says that this is damaged.",
		WrongKey:      "Give the right key, and --aad-prefix if the writer used one. Nothing says that this is damaged.",
		NotSupported:  "Nothing says that this is damaged. If it is one column, --columns reads the others.",
	}
}

// Finding is one thing that is wrong with a file, or odd about it.
type Finding struct {
	Severity Severity
	Code     Code
	// Path is the node. If it is empty, the checker finds it from the offset.
	Path   string
	Offset int64
	Column string
	// Rows are those that it affects. Lost says that they cannot be read, and Uncounted that an
	// unknown number of others are lost here too.
	Rows            layout.Rows
	Lost, Uncounted bool
	Message         string
	Expected, Found string
	// Times is how often it happened, if that is more than once.
	Times int64
}

// Problem is an error that has a code.
type Problem struct {
	Code            Code
	Expected, Found string
	Err             error
}

func (p *Problem) Error() string { return p.Err.Error() }
func (p *Problem) Unwrap() error { return p.Err }

// Errorf makes an error of the code.
func (c Code) Errorf(format string, args ...any) error {
	return &Problem{Code: c, Err: fmt.Errorf(format, args...)}
}

// Mismatch makes an error of the code, whose message has what was expected and then what was found.
func (c Code) Mismatch(format string, expected, found any) error {
	return &Problem{c, fmt.Sprint(expected), fmt.Sprint(found), fmt.Errorf(format, expected, found)}
}

// Wrap gives an error the code, unless it has one.
func (c Code) Wrap(err error) error {
	if err == nil || errors.As(err, new(*Problem)) {
		return err
	}
	return &Problem{Code: c, Err: err}
}

// At makes a finding of an error. The error's own code and place win over the code and the offset.
func (c Code) At(offset int64, err error) Finding {
	f := Finding{Code: c, Offset: offset, Message: err.Error()}
	if fault, placed := errors.AsType[*layout.Fault](err); placed {
		f.Path, f.Offset, f.Message = fault.Path, fault.Offset, fault.Err.Error()
	}
	if p, coded := errors.AsType[*Problem](err); coded {
		f.Code, f.Expected, f.Found = p.Code, p.Expected, p.Found
	} else if locked, ok := errors.AsType[*Locked](err); ok {
		f.Code = locked.Code
	} else if errors.Is(err, errors.ErrUnsupported) {
		f.Code = NotSupported
	}
	return f
}

// Unread reports whether the code is for what strata could not look at, and so is no sign of damage.
func (c Code) Unread() bool { return c == MissingKey || c == WrongKey || c == NotSupported }

// Losing marks the finding as the loss of some rows, unless they were only not looked at.
func (f Finding) Losing(rows layout.Rows) Finding {
	f.Rows, f.Lost = rows, !f.Code.Unread()
	return f
}

// As changes the finding's severity.
func (f Finding) As(severity Severity) Finding {
	f.Severity = severity
	return f
}

// Excused turns the finding into a quirk of a writer, if there is a reason why readers put up with it.
func (f Finding) Excused(writer, reason string) Finding {
	if reason != "" {
		f.Severity, f.Code = Warning, WriterQuirk
		f.Message = fmt.Sprintf("%s. The writer is %s, and readers allow for it: %s", f.Message, cmp.Or(writer, "not named"), reason)
	}
	return f
}

// FewestZeros is the shortest run of zeros at the end of a file that may be an accident.
const FewestZeros = 64
