package voc

import (
	"testing"

	"batchwell/pipeline/fault"
)

func FuzzXML(f *testing.F) {
	f.Add([]byte(`<?xml version="1.0" encoding="gbk"?><annotation><size><width>1</width></size><object><name>a</name>
		<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>3</xmax><ymax>4</ymax></bndbox></object></annotation>`))
	f.Fuzz(func(t *testing.T, content []byte) {
		a, err := parseXML(content)
		if err != nil && !fault.From(err).Skippable {
			t.Fatal(err)
		}
		if len(a.boxes) != 4*len(a.names) || len(a.difficult) != len(a.names) {
			t.Fatalf("the lists are out of step: %+v", a)
		}
	})
}
