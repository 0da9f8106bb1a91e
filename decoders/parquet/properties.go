package parquet

import (
	"encoding/base64"

	"strata/decoders/arrow"
	"strata/internal/table"
	"strata/internal/text"
)

// layOut makes a key-value pair readable.
func layOut(pair keyValue) table.Property {
	property := table.NewProperty(pair.key, pair.value)
	if pair.key != "ARROW:schema" {
		return property
	}
	message, err := base64.StdEncoding.DecodeString(pair.value)
	if err != nil {
		return property
	}
	if lines, fields, err := arrow.DescribeSchema(message); err == nil {
		property.Gist, property.Listing = "an Arrow schema of "+text.Count(fields, "field"), lines
	}
	return property
}
