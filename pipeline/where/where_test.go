package where

import (
	"fmt"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

var pets = &spec.Vocabulary{List: []string{"cat", "dog"}}

var proposed = map[string]*spec.Feature{
	"label": {DType: tensor.Int64},
	"score": {DType: tensor.Float32},
	"name":  {DType: tensor.String},
	"ids":   {DType: tensor.Int64, Shape: tensor.Shape{-1}},
	"tags":  {DType: tensor.String, Shape: tensor.Shape{-1}},
	"boxes": {DType: tensor.Float32, Shape: tensor.Shape{-1, 4}},
	"class": {DType: tensor.Int64, Vocabulary: pets},
	"kinds": {DType: tensor.Int64, Vocabulary: pets, Shape: tensor.Shape{-1}},
}

func compile(text string) error {
	e, err := Parse(text)
	if err != nil {
		return err
	}
	var features []*spec.Feature
	for i, key := range e.Keys {
		if proposed[key.Name] == nil {
			return e.Unknown(i, []string{"label", "name", "image/id", "image/width"})
		}
		features = append(features, proposed[key.Name])
	}
	_, err = e.Compile(features, feature.Environment{Limits: limit.Defaults()})
	return err
}

func TestTheSourcesThatAnExpressionNames(t *testing.T) {
	for text, want := range map[string]string{
		`record["a/b"] == record.c && record[2] > 0`:          `["a/b" "c" column 2]`,
		`json.a.b == json["a"].b && record["x y"].z`:          `["json.a.b" "x y.z"]`,
		`has(a) || has(record.b) || "c" in record || d!=null`: `["a" "b" "c" "d"]`,
		`ids.all(x, x < limit && [x].exists(ids, ids > y))`:   `["ids" "limit" "y"]`,
		`type == string(int) && name.startsWith(ids[at])`:     `["type" "int" "name" "ids" "at"]`,
		`{k: v}[name] in [w]`:                                 `["k" "v" "name" "w"]`,
	} {
		e, err := Parse(text)
		if err != nil || fmt.Sprint(e.Keys) != want {
			t.Errorf("%s: got %v (%v), want %s", text, e, err, want)
		}
	}
}

var usual = []string{
	`label in [1, 2] && size(ids) <= 512`,
	`score == 1 || score * 2 > 1 || score in [0, 1] || label < 1.5`,
	`class == "cat"`,
	`class in [0]`,
	`class < "d" || class.startsWith("do") || class + "s" == "dogs" || class in ["dog", name] || name == "dgo"`,
	`kinds.exists(k, k == "dog" && tags.exists(k, k == "dgo")) || kinds.map(k, k + "s").exists(k, k == "dogs")`,
	`ids.all(x, has(x) && x < 50000) && ids.filter(x, x == 0).size() < 9`,
	`ids.all(a, ids.exists_one(b, a == b))`,
	`tags.map(t, t + "!").exists(t, t.contains("a") || t.matches("^b+$"))`,
	`boxes.exists(b, (b[2] - b[0]) * (b[3] - b[1]) > 100.0)`,
	`boxes.map(b, b[0]).exists(x, x > 1) && boxes.all(b, b.all(x, x >= 0))`,
	`boxes.filter(b, b[0] > 0).all(b, b.exists(x, x > 1))`,
	`timestamp(name) >= timestamp("2020-01-01T00:00:00Z") && string(label).endsWith("7")`,
	`(label > 0 ? tags : [name]).exists(t, t in ["a", "b"])`,
}

func TestUsualExpressionsCompile(t *testing.T) {
	for _, text := range usual {
		if err := compile(text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestABadExpressionIsRefusedWithItsPosition(t *testing.T) {
	doubling := "[ids]" + strings.Repeat(".map(a, a + a)", 40) + ".exists(a, 1 in a)"
	for _, c := range []struct {
		text   string
		column int64
		phrase string
	}{
		{`label = 1`, 7, "does not parse"},
		{`label == 1 and name == "a"`, 12, "&&"},
		{`label ==`, 9, "its end"},
		{"label > 0 &&\n  lable < 3", 3, `did you mean "label"`},
		{`image/width > 1`, 1, `record["image/width"]`},
		{`name == cat`, 9, "text needs quotes"},
		{`label == "1"`, 7, `"label" is int`},
		{`name in [1, 2]`, 6, "(string, list(int))"},
		{`class == "dgo"`, 10, `did you mean "dog"`},
		{`"Dog" != class`, 1, `did you mean "dog"`},
		{`!(class in ["cat", "dgo"])`, 20, `did you mean "dog"`},
		{`class in {"dgo": 1}`, 11, `did you mean "dog"`},
		{`class == "zebra"`, 10, `"cat", "dog"`},
		{`"dgo" in kinds`, 1, `did you mean "dog"`},
		{`kinds[0] == "dgo"`, 13, `did you mean "dog"`},
		{`kinds == ["dgo"]`, 11, `did you mean "dog"`},
		{`kinds.exists(k, k in ["dgo"])`, 23, `did you mean "dog"`},
		{`size(kinds.filter(k, k != "dgo")) > 0`, 27, `did you mean "dog"`},
		{`label + 1`, 1, "no condition"},
		{`name.matches("(")`, 14, "matches"},
		{`name.lower() == "a"`, 11, "lower"},
		{`ids.all(a, ids.all(b, ids.all(c, a + b != c)))`, 8, "costs too much"},
		{doubling, 573, "--max-where-cost"},
		{strings.Repeat("(", 5000) + "true" + strings.Repeat(")", 5000), 1, "does not parse"},
	} {
		err := compile(c.text)
		if err == nil {
			t.Errorf("%.80s was accepted", c.text)
			continue
		}
		problem := fault.From(err)
		if problem.Kind != fault.Invalid || problem.Column != c.column || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("%.80s\n got %v\nwant column %d and %q", c.text, err, c.column, c.phrase)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, text := range usual {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		err := compile(text)
		if err != nil && (fault.From(err).Kind != fault.Invalid || fault.From(err).Hint == "") {
			t.Errorf("%q: %v", text, err)
		}
	})
}
