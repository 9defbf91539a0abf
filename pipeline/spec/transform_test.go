package spec

import (
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

func parseTransforms(list string) (*Spec, error) {
	return Parse([]byte(`{"files": "d", "features": {"v": {"image": {"transforms": [`+list+`]}}}}`), limit.Defaults())
}

// A spec's id is a hash of this text.
func TestCompletedTransformsKeepTheirJSON(t *testing.T) {
	for given, want := range map[string]string{
		`{"resize": {"short_side": 8}, "random_flip": null}`: `{"resize":{"short_side":8}}`,
		`{"resize": {"width": 2, "height": 1}}`:              `{"resize":{"height":1,"width":2,"fit":"stretch"}}`,
		`{"resize": {"width": 2, "height": 1, "fit": "pad"}}`: `{"resize":{"height":1,"width":2,"fit":"pad",` +
			`"align":"center","fill":0}}`,
		`{"center_crop": {"width": 2, "height": 1}}`: `{"center_crop":{"height":1,"width":2}}`,
		`{"random_crop": {"width": 2, "height": 1}}`: `{"random_crop":{"height":1,"width":2}}`,
		`{"random_resized_crop": {"width": 2, "height": 1}}`: `{"random_resized_crop":{"height":1,"width":2,` +
			`"scale":[0.08,1],"ratio":[0.75,1.3333333333333333]}}`,
		`{"random_flip": {}}`: `{"random_flip":{"p":0.5,"axis":"horizontal"}}`,
	} {
		s, err := parseTransforms(given)
		if err != nil {
			t.Fatal(err)
		}
		got := string(s.Clone().Canonical())
		if !strings.Contains(got, `"transforms":[`+want+`]`) {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestATransformsErrorGivesItsPath(t *testing.T) {
	for given, want := range map[string]string{
		`{}`:                                 `[0] must hold exactly one`,
		`{"center_crop": {}}`:                `[0].center_crop needs`,
		`{"random_flip": {}}, {"resize": 3}`: `[1].resize must be an object`,
		`{"random_flip": {"axis": "x"}}`:     `[0].random_flip.axis must be one of`,
		`{"random_flip": {"q": 1}}`:          `[0].random_flip has the unknown key "q"`,

		`{"resize": {"height": 1, "width": 1, "fit": "pad", "fill": [1, 2]}}`: `[0].resize.fill has 2 values for 3`,
	} {
		_, err := parseTransforms(given)
		if err == nil || !strings.HasPrefix(fault.From(err).Detail, "features.v.image.transforms"+want) {
			t.Errorf("%s: got %v", given, err)
		}
	}
}

func TestAnUnknownTransformListsTheKnownOnes(t *testing.T) {
	for name, isNear := range map[string]bool{"centre_crop": true, "posterize": false} {
		_, err := parseTransforms(`{"` + name + `": {}}`)
		problem := fault.From(err)
		if !strings.Contains(problem.Detail, `"random_flip"`) || strings.Contains(problem.Hint, "mean") != isNear {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
