package fault

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	maxQuoted = 80
	maxListed = 40
)

// Quote shows a user's text in a message, escaped and cut to a readable length.
func Quote[T string | []byte](text T) string {
	if len(text) > maxQuoted {
		return strconv.Quote(strings.ToValidUTF8(string(text[:maxQuoted]), "")) + "..."
	}
	return strconv.Quote(string(text))
}

// List shows names in a message, cut to a readable number.
func List(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	quoted := make([]string, min(len(names), maxListed))
	for i := range quoted {
		quoted[i] = Quote(names[i])
	}
	if rest := len(names) - len(quoted); rest > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(quoted, ", ")
}
