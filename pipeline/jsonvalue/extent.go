package jsonvalue

import "bytes"

// These functions only find where values end, and take any bytes. The JSON library says what is valid.

// Cut is the size of a value that has not ended with its text.
const Cut = -1

var isMark = [256]bool{'"': true, '[': true, ']': true, '{': true, '}': true}

// Measure gives the size of the value that starts text, and how deeply its lists and objects nest.
func Measure(text []byte) (size, deepest int) {
	if len(text) == 0 {
		return Cut, 0
	}
	if text[0] != '"' && text[0] != '[' && text[0] != '{' {
		return wordSize(text), 0
	}
	depth := 0
	for size < len(text) {
		step := 1
		switch text[size] {
		case '"':
			step = stringSize(text[size:])
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth--
		default:
			step = unmarkedSize(text[size:])
		}
		if step == Cut {
			break
		}
		size += step
		if depth == 0 {
			return size, deepest
		}
	}
	return Cut, deepest
}

// wordSize is that of a number, true, false or null. It is at least 1.
func wordSize(text []byte) int {
	size := 1
	for size < len(text) && text[size] > ' ' && text[size] != ',' && !isMark[text[size]] {
		size++
	}
	return size
}

func stringSize(text []byte) int {
	for size := 1; ; {
		quote := bytes.IndexByte(text[size:], '"')
		if quote < 0 {
			return Cut
		}
		size += quote + 1
		backslashes := 0
		for text[size-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return size
		}
	}
}

// unmarkedSize passes some bytes that are no quote or bracket: a long list of numbers with vector instructions.
func unmarkedSize(text []byte) int {
	const short, window = 12, 2 << 10
	for i, c := range text[:min(len(text), short)] {
		if isMark[c] {
			return i
		}
	}
	text = text[:min(len(text), window)]
	for _, mark := range []byte(`]"[}{`) {
		if at := bytes.IndexByte(text, mark); at >= 0 {
			text = text[:at]
		}
	}
	return len(text)
}

// next cuts the first key or value from what is left of a valid list or object. It gives nil at the end.
func next(inside []byte) (value, rest []byte) {
	for i, c := range inside {
		if c == ']' || c == '}' {
			break
		}
		if c > ' ' && c != ',' && c != ':' {
			size, _ := Measure(inside[i:])
			return inside[i : i+size], inside[i+size:]
		}
	}
	return nil, nil
}
