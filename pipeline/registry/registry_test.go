package registry

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/state"
)

func open(dir string) (*Registry, []error) {
	limits := limit.Defaults()
	limits.Datasets.Max = 2
	return Open(state.Open(dir, limits.Inflated), limits.Datasets)
}

func specOf(t *testing.T, file string) *spec.Spec {
	t.Helper()
	s, err := spec.Parse([]byte(`{"files": "`+file+`"}`), limit.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func add(t *testing.T, r *Registry, file string) string {
	t.Helper()
	s := specOf(t, file)
	if created, err := r.Add(s, nil); err != nil || !created {
		t.Fatalf("adding %s: created %t, %v", file, created, err)
	}
	return s.ID()
}

func TestSurvivesRestart(t *testing.T) {
	dir := t.TempDir()
	r, _ := open(dir)
	kept, removed := add(t, r, "<a> & é.csv"), add(t, r, "b.csv")
	r.Settle(kept, Status{Records: new(int64(40))})
	if err := r.Remove(removed); err != nil {
		t.Fatal(err)
	}
	r.Settle(removed, Status{Records: new(int64(1))})
	if err := r.Hold(specOf(t, "demo.csv")); err != nil || r.Len() != 2 {
		t.Fatalf("%d entries, %v", r.Len(), err)
	}

	r, problems := open(dir)
	entries := r.List()
	if len(problems) > 0 || len(entries) != 1 || *entries[0].Records != 40 || entries[0].Files[0] != "<a> & é.csv" {
		t.Fatalf("%+v, %v", entries, problems)
	}
	content, err := r.JSON(entries[0])
	if err != nil {
		t.Fatal(err)
	}
	if s, err := spec.Parse(content, limit.Defaults()); err != nil || s.ID() != kept {
		t.Errorf("%s, %v", content, err)
	}
}

func TestDamagedEntryIsLeftOut(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut":     func(b []byte) []byte { return b[:len(b)/2] },
		"altered": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("a.csv"), []byte("x.csv")) },
		"newer":   func(b []byte) []byte { return bytes.Replace(b, []byte(`"version":1`), []byte(`"version":2`), 1) },
	} {
		dir := t.TempDir()
		r, _ := open(dir)
		path, intact := filepath.Join(dir, nameOf(add(t, r, "a.csv"))), add(t, r, "b.csv")
		content, _ := os.ReadFile(path)
		if err := os.WriteFile(path, damage(content), 0o600); err != nil {
			t.Fatal(err)
		}
		r, problems := open(dir)
		if entries := r.List(); len(problems) != 1 || len(entries) != 1 || entries[0].ID != intact {
			t.Errorf("%s: %+v, %v", name, entries, problems)
		}
		add(t, r, "a.csv")
		if _, problems := open(dir); len(problems) > 0 {
			t.Errorf("%s: registering again left %v", name, problems)
		}
	}
}

func TestLimit(t *testing.T) {
	r, _ := open(t.TempDir())
	add(t, r, "a.csv")
	add(t, r, "b.csv")
	if _, err := r.Add(specOf(t, "c.csv"), nil); err == nil || fault.From(err).Kind != fault.TooLarge {
		t.Errorf("a third spec: %v", err)
	}
	if created, err := r.Add(specOf(t, "a.csv"), nil); created || err != nil {
		t.Errorf("a known spec: created %t, %v", created, err)
	}
}

func TestUnwritableFolderRegistersNothing(t *testing.T) {
	r, _ := open(filepath.Join(os.DevNull, "state"))
	if _, err := r.Add(specOf(t, "a.csv"), nil); err == nil || fault.From(err).Kind != fault.NoSpace || r.Len() != 0 {
		t.Errorf("%d entries, %v", r.Len(), err)
	}
}

// This is a file as release 0.1 stored it.
const version1 = `{"version":1,"id":"7ac1dfc5d1161649a09f7c81","files":["a.csv"],"records":1,"spec_crc32":2529972833,` +
	`"spec":{"files":"a.csv","on_error":"fail","batch":{"size":32,"mode":"padded","remainder":"keep"}}}`

func TestAVersion1EntryOpensAndIsCountedAgain(t *testing.T) {
	dir := t.TempDir()
	id := specOf(t, "a.csv").ID()
	path := filepath.Join(dir, nameOf(id))
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(version1), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	r, problems := open(dir)
	entry, err := r.Get(id)
	if len(problems) > 0 || err != nil || entry.Records != nil {
		t.Fatalf("%+v, %v, %v", entry, problems, err)
	}
	content, _ := r.JSON(entry)
	if s, err := spec.Parse(content, limit.Defaults()); err != nil || s.ID() != id {
		t.Errorf("%s, %v", content, err)
	}
}
