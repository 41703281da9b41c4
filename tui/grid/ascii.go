package grid

import (
	"math/bits"
	"unicode/utf8"

	"github.com/NimbleMarkets/ntcharts/canvas/runes"
	"golang.org/x/text/unicode/norm"
)

// standIns pairs each symbol of the console with its 7-bit form.
var standIns = map[rune]byte{
	'─': '-', '│': '|', '╭': '+', '╮': '+', '╰': '+', '╯': '+', '┌': '+', '┐': '+', '└': '+', '┘': '+',
	'├': '+', '┤': '+', '┬': '+', '┴': '+', '┼': '+', '╎': '|', '╵': '|', '━': '=', '╸': '-', '┈': '.',
	'▁': '_', '▂': '.', '▃': '-', '▄': '-', '▀': '-', '▅': '=', '▆': '=', '▇': '#', '█': '#',
	'▏': '|', '▎': '|', '▍': '|', '▌': '|', '▋': '#', '▊': '#', '▉': '#',
	'◆': '#', '·': '.', '○': 'o', '●': '*', '✕': 'X', '▲': '!', '△': '^', '■': '#', '◎': '@', '✓': 'v', '▸': '>', '▾': 'v',
	'↑': '^', '↓': 'v', '←': '<', '→': '>', '…': '~', '±': '~', '×': 'x', 'µ': 'u', '–': '-', '°': 'o', '≥': '>',
}

// ascii returns the 7-bit character that looks most like r.
func ascii(r rune) byte {
	if r < utf8.RuneSelf {
		return byte(r)
	}
	if runes.IsBraillePattern(r) {
		return asciiDots(uint8(r - runes.BrailleBlockOffset))
	}
	if standIn, ok := standIns[r]; ok {
		return standIn
	}
	if base := norm.NFD.String(string(r))[0]; base < utf8.RuneSelf {
		return base
	}
	return '?'
}

func asciiDots(dots uint8) byte {
	const upperHalf = 0b00011011
	switch {
	case dots == 0:
		return ' '
	case dots&upperHalf == 0:
		return '.'
	case dots&^upperHalf == 0:
		return '\''
	case bits.OnesCount8(dots) > 5:
		return '#'
	}
	return ':'
}
