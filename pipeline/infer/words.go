package infer

import (
	"regexp"
	"slices"
	"strings"
)

var (
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	imageWords  = []string{
		"image", "images", "img", "imgs", "photo", "photos", "picture", "pictures", "frames", "jpg", "jpeg", "png",
	}
	maskWords = []string{
		"mask", "masks", "seg", "segmentation", "semantic", "label", "labels", "annotation", "annotations", "gt",
		"trimap", "trimaps",
	}
	// splitWords gives the split that each word stands for.
	splitWords = map[string]string{
		"train": "train", "training": "train", "trainset": "train",
		"val": "validation", "valid": "validation", "validation": "validation", "dev": "validation",
		"test": "test", "testing": "test", "testset": "test",
	}
)

// words gives those of a name such as train2017_imageId, in lower case.
func words(name string) []string {
	all := wordPattern.FindAllString(name, -1)
	for i, word := range all {
		all[i] = strings.ToLower(word)
	}
	return all
}

func hasWord(name string, wanted []string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(wanted, word) })
}

// splitOf gives the split of the innermost part of a path that names just one, or "".
func splitOf(parts []string) string {
	for _, part := range slices.Backward(parts) {
		var splits []string
		for _, word := range words(part) {
			split := splitWords[word]
			if split != "" && !slices.Contains(splits, split) {
				splits = append(splits, split)
			}
		}
		if len(splits) == 1 {
			return splits[0]
		}
	}
	return ""
}
