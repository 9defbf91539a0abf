package demo

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const (
	storyCount = 1500
	sumCount   = 500
)

// writeCorpora writes two sets of documents as JSON Lines. A document's ids are the bytes of its text.
func writeCorpora(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(4, 4))
	if err := writeCorpus(filepath.Join(dir, "stories.jsonl"), storyCount, random, story); err != nil {
		return err
	}
	return writeCorpus(filepath.Join(dir, "sums.jsonl"), sumCount, random, sums)
}

func writeCorpus(path string, documents int, random *rand.Rand, compose func(*rand.Rand) string) error {
	var lines []byte
	for range documents {
		text := compose(random)
		line, err := json.Marshal(map[string]any{"text": text, "ids": []rune(text)})
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	return os.WriteFile(path, lines, 0o644)
}

func story(random *rand.Rand) string {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	hero := pick("fox", "sailor", "heron", "miller", "cat")
	sentences := make([]string, 1+random.IntN(4))
	for i := range sentences {
		sentences[i] = fmt.Sprintf("The %s %s a %s %s.", hero, pick("found", "lost", "painted", "sold"),
			pick("small", "red", "broken", "heavy"), pick("boat", "lamp", "key", "basket"))
	}
	return strings.Join(sentences, " ")
}

func sums(random *rand.Rand) string {
	equations := make([]string, 1+random.IntN(6))
	for i := range equations {
		a := random.IntN(10)
		b := random.IntN(10)
		equations[i] = fmt.Sprintf("%d+%d=%d", a, b, a+b)
	}
	return strings.Join(equations, " ")
}
