package ui

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"strata/decoders/blocks"
	"strata/internal/table"
)

// slowCount is a file whose count does not finish until it is let go.
type slowCount struct {
	blockFile
	held *bool
}

func (s slowCount) Count(ctx context.Context, report func(rows, bytes int64)) (*table.Summary, error) {
	if *s.held {
		return nil, nil
	}
	return s.blockFile.Count(ctx, report)
}

// driveLong opens the Avro sample's 5,000 rows six times over, in splits of 50 kB.
func driveLong(t *testing.T, held *bool, change func([]byte)) *driver {
	data, err := os.ReadFile("../testdata/orders.avro")
	if err != nil {
		t.Fatal(err)
	}
	start := bytes.Index(data, data[len(data)-blocks.MarkerSize:]) + blocks.MarkerSize
	data = append(data, bytes.Repeat(data[start:], 5)...)
	change(data)
	path := filepath.Join(t.TempDir(), "long.avro")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return driveWith(t, path, 120, 30, func(document *Document) {
		file := document.File.(blockFile)
		file.SetSplitSize(50_000)
		document.File = slowCount{file, held}
	})
}

func TestJumpsNeedNoCount(t *testing.T) {
	held := true
	d := driveLong(t, &held, func([]byte) {}).press("3").want("row 0 of ", " so far", "100000")
	d.press("G").want("row +", " from byte ", "104999")
	d.press("enter").want("row +", "of order_id is 104999").press("v").want("row +")
	d.press("g").want("row 0 of ").press(":50% enter").want("row +")

	held = false
	d.press("G k /104999 enter").want("row 29,999 of 30,000 ·")
}

func TestRowsBehindDamageCanBeReached(t *testing.T) {
	d := driveLong(t, new(false), func(data []byte) {
		marker := data[len(data)-blocks.MarkerSize:]
		data[200_000+bytes.Index(data[200_000:], marker)] ^= 1
	})
	d.press("3").want("before damage").press("G").want("row +", "104999")
}

type blockFile interface {
	table.File
	table.Uncounted
	SetSplitSize(int64)
}
