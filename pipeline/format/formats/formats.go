// Package formats lists the formats.
package formats

import (
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/coco"
	"batchwell/pipeline/format/csv"
	"batchwell/pipeline/format/folder"
	"batchwell/pipeline/format/jsonl"
	"batchwell/pipeline/format/parquet"
	"batchwell/pipeline/format/tar"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/format/tokens"
	"batchwell/pipeline/format/voc"
	"batchwell/pipeline/format/yolo"
)

// All has every format. Of two that match a file equally well, the earlier reads it.
var All = []format.Format{
	tokens.Format{},
	tfrecord.Format{},
	jsonl.Format{},
	csv.Format{},
	coco.Format{},
	voc.Format{},
	yolo.Format{},
	folder.Format{},
	tar.Format{},
	parquet.Format{},
}
