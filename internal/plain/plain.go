// Package plain keeps users' text from acting as anything but text.
package plain

import (
	"strings"
	"unicode"
)

// Line returns text that is safe to print on one line of a terminal: white
// space becomes a space, and other control and direction marks become U+FFFD.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
