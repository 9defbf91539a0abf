package pipeline

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/storage/storagetest"
	"batchwell/pipeline/stream"
)

const storedRecords = 72

// datasetsInEachLayout gives files by their paths. Each dataset has storedRecords records.
func datasetsInEachLayout(t *testing.T) map[string]string {
	type row struct {
		ID  int64   `parquet:"id"`
		IDs []int32 `parquet:"ids,list"`
	}
	var rows []row
	var images, annotations []string
	files := map[string]string{"yolo/data.yaml": "train: images/train\nnames: [cat, dog]\n"}
	for i := range storedRecords {
		name := fmt.Sprintf("é %03d", i)
		for _, dir := range []string{"coco/train", "yolo/images/train", "voc/JPEGImages", "captions", "pairs/images"} {
			files[dir+"/"+name+".jpg"] = string(photo(8, 1, i))
		}
		images = append(images, fmt.Sprintf(`{"id": %d, "file_name": "%s.jpg", "width": 8, "height": 1}`, i, name))
		annotations = append(annotations,
			fmt.Sprintf(`{"id": %d, "image_id": %[1]d, "category_id": 1, "bbox": [%d, 0, 1, 1]}`, i, i%7))
		files["yolo/labels/train/"+name+".txt"] = strings.Repeat(fmt.Sprintf("%d 0.5 0.5 0.25 1\n", i%2), i%3)
		files["voc/Annotations/"+name+".xml"] = fmt.Sprintf("<annotation><object><name>c%d</name><bndbox>"+
			"<xmin>1</xmin><ymin>0</ymin><xmax>4</xmax><ymax>1</ymax></bndbox></object></annotation>", i%3)
		files["voc/ImageSets/Main/train.txt"] += name + "\n"
		files["captions/metadata.jsonl"] += fmt.Sprintf(`{"file_name": "%s.jpg", "text": "photo %d"}`+"\n", name, i)
		files["pairs/masks/"+name+".png"] = string(greyPNG([]byte{0, 1, 2, 3, 4, 5, 6, byte(i)}))
		files[fmt.Sprintf("lines/%d.jsonl", i%2)] += fmt.Sprintf(`{"ids": [%d], "meta": {"n": %d}}`+"\n", i, i%5)
		files["tokens.bin"] += string([]byte{byte(i), 0, 7, 1})
		rows = append(rows, row{int64(i), make([]int32, i%4)})
	}
	files["coco/annotations/instances_train.json"] = fmt.Sprintf(
		`{"images": [%s], "annotations": [%s], "categories": [{"id": 1, "name": "cat"}]}`,
		strings.Join(images, ","), strings.Join(annotations, ","))
	table := formattest.Parquet(&formattest.World{T: t}, rows, parquet.MaxRowsPerRowGroup(4))
	files["table/train.parquet"] = string(table)
	return files
}

// mounting starts an engine with an empty state folder, and with this folder or prefix as "d".
func (w *world) mounting(root, endpoint string) *world {
	tree, err := storage.Open([]string{"d=" + root}, storage.Options{Endpoint: endpoint})
	w.must(err)
	w.Cleanup(func() { tree.Close() })
	return w.with(func(c *Config) { c.Tree = tree })
}

func (w *world) inspected(text string) string {
	w.Helper()
	parsed, err := spec.Parse([]byte(text), w.engine.config.Limits)
	w.must(err)
	report, err := w.engine.Inspect(w.Context(), parsed)
	w.must(err)
	shown, err := json.Marshal(report)
	w.must(err)
	return string(shown)
}

func (w *world) checked(text string) stream.CheckSummary {
	w.Helper()
	dataset, err := w.open(text)
	w.must(err)
	defer dataset.Close()
	summary, err := dataset.Check(w.Context(), func(stream.CheckEvent) error { return nil })
	w.must(err)
	return summary
}

func TestAStoreGivesWhatAFolderDoes(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	data := newWorld(t)
	store := storagetest.New(t)
	for name, content := range datasetsInEachLayout(t) {
		data.write(name, []byte(content))
		store.Put("some/prefix/"+name, []byte(content))
	}
	var reads atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.URL.RawQuery == "" {
			reads.Add(1)
		}
		store.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)

	// A record takes one read for each file of its own, and nothing else grows with the number of records.
	const otherReads, mostPages = 20, 60
	for _, c := range []struct {
		root, keys string
		ownFiles   int64
	}{
		{"", `"d/coco/annotations/instances_train.json"`, 1},
		{"/coco", `"d"`, 1},
		{"", `"d/yolo/images/train"`, 2},
		{"/yolo", `"d/data.yaml"`, 2},
		{"", `"d/voc/ImageSets/Main/train.txt"`, 2},
		{"/voc", `"d"`, 2},
		{"/captions", `"d"`, 1},
		{"", `"d/pairs"`, 2},
		{"", `"d/table"`, 0},
		{"", `"d/lines"`, 0},
		{"", `"d/tokens.bin", "tokens": {"dtype": "uint16", "length": 2}`, 0},
	} {
		t.Run(c.root+c.keys, func(t *testing.T) {
			w := &world{T: t, dir: data.dir}
			folder := w.mounting(data.dir+c.root, "")
			remote := w.mounting("s3://bucket/some/prefix"+c.root, server.URL)
			replica := w.mounting("s3://bucket/some/prefix"+c.root, server.URL)
			text := `{"files": ` + c.keys + `}`
			reads.Store(0)
			if got, want := remote.inspected(text), folder.inspected(text); got != want {
				t.Errorf("inspect gave\n%s\nwant\n%s", got, want)
			}
			if got := reads.Swap(0); got > c.ownFiles*storedRecords+otherReads {
				t.Errorf("inspect took %d reads", got)
			}

			store.Pages.Store(0)
			shuffled := order.Params{Shuffle: new(true), Seed: new(int64(5))}
			if remote.digest(text, shuffled) != folder.digest(text, shuffled) {
				t.Error("the shuffled batches differ")
			}
			if reads.Load() > c.ownFiles*storedRecords+otherReads || store.Pages.Load() > mostPages {
				t.Errorf("an epoch took %d reads and %d pages of listings", reads.Load(), store.Pages.Load())
			}
			if got := remote.checked(text); got != (stream.CheckSummary{Records: storedRecords}) {
				t.Errorf("check gave %+v", got)
			}

			var resumed order.Params
			shuffled.Limit = new(int64(2))
			w.must(remote.each(text, shuffled, func(b *batch.Batch) { resumed.Cursor = b.Cursor }))
			if replica.digest(text, resumed) != folder.digest(text, resumed) {
				t.Error("the resumed batches differ")
			}
		})
	}
}
