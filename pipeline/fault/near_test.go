package fault

import (
	"strings"
	"testing"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	known := []string{"resize", "center_crop", "random_flip", "size", "from", "i", "image/class/label", "image"}
	for name, want := range map[string]string{
		"resized":       "resize",
		"RESIZE":        "resize",
		"centre_crop":   "center_crop",
		"szie":          "size",
		"flip":          "random_flip",
		"labels":        "image/class/label",
		"color_jitter":  "",
		"random_affine": "",
		"random_blur":   "",
		"drop":          "",
		"j":             "",
		"":              "",
		"lass":          "",

		strings.Repeat("resize", 1000): "",
	} {
		if got := Near(name, known); got != want {
			t.Errorf("%.20q is near %q, want %q", name, got, want)
		}
	}
}

func TestTheRemedyStandsInForAFarName(t *testing.T) {
	if got := DidYouMean("sise", []string{"size"}, "remove it"); got != `did you mean "size"?` {
		t.Errorf("got %s", got)
	}
	if got := DidYouMean("colour", []string{"size"}, "remove it"); got != "remove it" {
		t.Errorf("got %s", got)
	}
}
