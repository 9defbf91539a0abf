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

		`{"resize": {"short_side": [4, 8], "max_size": 9}}`: `{"resize":{"short_side":[4,8],"max_size":9}}`,

		`{"scale_jitter": {"width": 2, "height": 1}}`: `{"scale_jitter":{"height":1,"width":2,"scale_range":[0.1,2]}}`,

		`{"pad": {"padding": 4}}`:               `{"pad":{"padding":4,"fill":0}}`,
		`{"grayscale": {}}`:                     `{"grayscale":{"p":1}}`,
		`{"solarize": {"threshold": 0}}`:        `{"solarize":{"p":1,"threshold":0}}`,
		`{"gaussian_blur": {"kernel_size": 3}}`: `{"gaussian_blur":{"p":1,"kernel_size":3,"sigma":[0.1,2]}}`,
		`{"rand_augment": {}}`:                  `{"rand_augment":{"p":1,"num_ops":2,"magnitude":9}}`,
		`{"trivial_augment": {"fill": 128}}`:    `{"trivial_augment":{"p":1,"fill":128}}`,

		`{"color_jitter": {"contrast": 2, "hue": 0.1}}`: `{"color_jitter":{"p":1,"contrast":[0,3],"hue":[-0.1,0.1]}}`,

		`{"random_erasing": {}}`: `{"random_erasing":{"p":0.5,"scale":[0.02,0.33],"ratio":[0.3,3.3],"value":0}}`,
		`{"random_affine": {"shear": 5}}`: `{"random_affine":{"p":1,"degrees":[0,0],"translate":[0,0],` +
			`"scale":[1,1],"shear":[-5,5,0,0],"fill":0}}`,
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

		`{"resize": {"short_side": []}}`:               `[0].resize takes either`,
		`{"resize": {"short_side": 9, "max_size": 8}}`: `[0].resize.max_size must be above`,
		`{"resize": {"long_side": 8, "max_size": 9}}`:  `[0].resize takes "max_size" only`,
		`{"pad": {"padding": [1, 2, 3]}}`:              `[0].pad.padding must be`,
		`{"grayscale": {"p": 2}}`:                      `[0].grayscale.p must be`,
		`{"solarize": {}}`:                             `[0].solarize.threshold must be`,
		`{"color_jitter": {"brightness": -0.1}}`:       `[0].color_jitter.brightness must`,
		`{"color_jitter": {"hue": 0.6}}`:               `[0].color_jitter.hue must be`,
		`{"gaussian_blur": {"kernel_size": 4}}`:        `[0].gaussian_blur.kernel_size must be`,
		`{"gaussian_blur": {"kernel_size": -3}}`:       `[0].gaussian_blur.kernel_size must be`,
		`{"random_affine": {"shear": [1, 2, 3]}}`:      `[0].random_affine.shear must be`,
		`{"random_affine": {"translate": [2, 0]}}`:     `[0].random_affine.translate must be`,
		`{"rand_augment": {"magnitude": 31}}`:          `[0].rand_augment.magnitude must be`,
		`{"random_erasing": {"value": "random"}}`:      `[0].random_erasing.value can be "random"`,
		`{"random_erasing": {"value": 0.5}}`:           `[0].random_erasing.value must be a whole`,
		`{"random_erasing": {"value": true}}`:          `[0].random_erasing.value: expected a number`,
		`{"random_erasing": {}}, {"grayscale": {}}`:    `[1] cannot follow "random_erasing"`,
	} {
		_, err := parseTransforms(given)
		if err == nil || !strings.HasPrefix(fault.From(err).Detail, "features.v.image.transforms"+want) {
			t.Errorf("%s: got %v", given, err)
		}
	}
}

func TestAnUnknownTransformListsTheKnownOnes(t *testing.T) {
	for name, isNear := range map[string]bool{"centre_crop": true, "no_such_thing": false} {
		_, err := parseTransforms(`{"` + name + `": {}}`)
		problem := fault.From(err)
		if !strings.Contains(problem.Detail, `"random_flip"`) || strings.Contains(problem.Hint, "mean") != isNear {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestATransformPastALimitNamesItsFlag(t *testing.T) {
	for given, flag := range map[string]string{
		`{"gaussian_blur": {"kernel_size": [3, 257]}}`: "--max-kernel",
		`{"rand_augment": {"num_ops": 33}}`:            "--max-transforms",
		`{"pad": {"padding": 6000}}`:                   "--max-pixels",
		`{"pad": {"padding": 9223372036854775807}}`:    "--max-pixels",

		`{"scale_jitter": {"height": 9, "width": 9, "scale_range": [1, 1e300]}}`: "--max-pixels",
		`{"resize": {"short_side": [` + strings.Repeat("8,", 1024) + `8]}}`:      "--max-sizes",
	} {
		_, err := parseTransforms(given)
		if err == nil || fault.From(err).Code != limit.Code || !strings.Contains(fault.From(err).Hint, flag) {
			t.Errorf("%.60s: got %v", given, err)
		}
	}
}
