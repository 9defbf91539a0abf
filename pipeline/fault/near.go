package fault

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

const (
	// maxEdits is the most that a slip of the fingers changes in a name.
	maxEdits = 2
	// shortName is the length up to which two edits make another word.
	shortName = 4
	// maxCompared bounds the work that a user's text can cause.
	maxCompared = 256
)

// Near returns the known name that name is most likely a slip for, or "" if none is near.
func Near(name string, known []string) string {
	best := ""
	bestDistance := maxEdits + 2
	wanted := strings.ToLower(name)
	for _, candidate := range known {
		distance, isNear := slipDistance(wanted, strings.ToLower(candidate))
		if isNear && distance < bestDistance {
			best = candidate
			bestDistance = distance
		}
	}
	return best
}

// DidYouMean is a hint that asks after the known name near to name. If none is near, it is the remedy.
func DidYouMean(name string, known []string, remedy string) string {
	near := Near(name, known)
	if near == "" {
		return remedy
	}
	return "did you mean " + Quote(near) + "?"
}

func slipDistance(a, b string) (distance int, isNear bool) {
	longer := max(len(a), len(b))
	if longer > maxCompared {
		return 0, false
	}
	distance = levenshtein.ComputeDistance(a, b)
	if distance <= 1 && distance < longer {
		return distance, true
	}
	if distance <= maxEdits && (longer > shortName || sameLetters(a, b)) {
		return distance, true
	}
	return maxEdits + 1, hasWord(a, b) || hasWord(b, a)
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// hasWord is true for "image/class/label" and "label" or "labels", but not for "image" and "age".
func hasWord(name, word string) bool {
	const shortest = 3
	word = strings.TrimSuffix(word, "s")
	at := strings.LastIndex(name, word)
	if len(word) < shortest || at < 0 {
		return false
	}
	return at == 0 || !unicode.IsLetter(rune(name[at-1]))
}
