// Package table splits delimited text into rows and numbers, as instruments,
// spreadsheets and people write it. It works out the separator and takes
// either decimal mark, any line ending, quotes, and a byte-order mark.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLineBytes is the longest line that a table may have.
const MaxLineBytes = 4 << 20

// sampleBytes is how much of the text decides the separator.
const sampleBytes = 16 << 10

// Scanner reads the rows of a table, passing over empty ones.
type Scanner struct {
	Separator byte     // a space stands for any run of spaces and tabs
	Cells     [][]byte // trimmed and unquoted, without empty cells at the end; valid until Next
	Line      int      // where the row starts, from 1
	Unended   bool     // the text stops in this row, with no line ending

	lines    *bufio.Scanner
	consumed int // lines
}

// NewScanner starts reading a table, and works out its separator.
func NewScanner(r io.Reader) *Scanner {
	text := bufio.NewReaderSize(decoded(r), sampleBytes)
	sample, _ := text.Peek(sampleBytes) // Next meets any error again
	return newScanner(text, chooseSeparator(sample))
}

// NewSeparated starts reading a table whose separator is known.
func NewSeparated(r io.Reader, separator byte) *Scanner {
	s := newScanner(decoded(bufio.NewReaderSize(r, 64<<10)), separator)
	s.lines.Buffer(make([]byte, 64<<10), MaxLineBytes)
	return s
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func newScanner(text io.Reader, separator byte) *Scanner {
	s := &Scanner{Separator: separator, lines: bufio.NewScanner(filling{text})}
	s.lines.Buffer(nil, MaxLineBytes)
	s.lines.Split(s.splitLine)
	return s
}

// filling reads all that there is room for, or a long line would be searched again for each small read.
type filling struct{ io.Reader }

func (f filling) Read(dst []byte) (int, error) {
	n, err := io.ReadFull(f.Reader, dst)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// chooseSeparator picks the one that yields the most numbers and the fewest other cells.
func chooseSeparator(sample []byte) byte {
	type tally struct{ numbers, others, cells int }
	best, bestTally := byte(','), tally{}
	for _, separator := range []byte("\t;,| ") {
		if bytes.IndexByte(sample, separator) < 0 {
			continue
		}
		var t tally
		for s := newScanner(bytes.NewReader(sample), separator); s.Next(); t.cells += len(s.Cells) {
			others := 0
			for _, cell := range s.Cells {
				if _, ok := Number(cell); ok {
					t.numbers++
				} else if len(cell) > 0 {
					others++
				}
			}
			t.others += min(others, 2) // columns of notes say nothing against a separator
		}
		better := 4*t.numbers-t.others > 4*bestTally.numbers-bestTally.others && t.numbers > 0
		switch {
		case bestTally.numbers == 0:
			better = t.numbers > 0 || t.cells > bestTally.cells && separator != ' '
		case separator == ' ': // spaces also part the words of titles and names, and some of those are numbers
			better = t.numbers > 2*bestTally.numbers || better && t.others < bestTally.others
		}
		if better {
			best, bestTally = separator, t
		}
	}
	return best
}

// Next moves to the next row that holds anything, and reports whether there is one.
func (s *Scanner) Next() bool {
	for s.Line = s.consumed + 1; s.lines.Scan(); s.Line = s.consumed + 1 {
		if s.split(s.lines.Bytes()); len(s.Cells) > 0 {
			return true
		}
	}
	return false
}

// Err returns what stopped Next, or nil at the end of the text.
func (s *Scanner) Err() error {
	if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d bytes; save the table with one row a line", s.Line, MaxLineBytes)
	}
	return s.lines.Err()
}

// Strings returns a copy of the row's cells.
func (s *Scanner) Strings() []string {
	cells := make([]string, len(s.Cells))
	for i, cell := range s.Cells {
		cells[i] = string(cell)
	}
	return cells
}

// splitLine ends a line at LF, CRLF or CR, unless that lies in a quoted cell.
func (s *Scanner) splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end, breaks := lineEnd(data, 0), 0
	if bytes.IndexByte(data[:end], '"') >= 0 {
		whole := end
		for whole < len(data) && whole < maxQuotedBytes && s.endsInQuote(data[:whole]) {
			whole = lineEnd(data, whole+1)
		}
		if whole == len(data) && !atEOF {
			return 0, nil, nil
		}
		if !s.endsInQuote(data[:whole]) { // else the quote is a stray
			end, breaks = whole, bytes.Count(data[:whole], []byte{'\n'})
		}
	}
	if len(data) == 0 || end+1 >= len(data) && !atEOF {
		return 0, nil, nil
	}
	s.Unended = end == len(data)
	s.consumed += 1 + breaks
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}

// maxQuotedBytes is the longest row that may span lines.
const maxQuotedBytes = 2 << 10

func lineEnd(data []byte, from int) int {
	// Short strides keep text that has only one kind of ending from being searched to its end.
	for ; from < len(data); from += 256 {
		stride := data[from:min(from+256, len(data))]
		lf := bytes.IndexByte(stride, '\n')
		if lf >= 0 {
			stride = stride[:lf]
		}
		if cr := bytes.IndexByte(stride, '\r'); cr >= 0 {
			return from + cr
		} else if lf >= 0 {
			return from + lf
		}
	}
	return len(data)
}

func (s *Scanner) endsInQuote(line []byte) bool {
	open := bytes.LastIndexByte(line, '"')
	return bytes.Count(line, []byte{'"'})%2 == 1 && (line[0] == '"' || bytes.Contains(line[:open+1], []byte{s.Separator, '"'}))
}

func (s *Scanner) split(line []byte) {
	s.Cells = s.Cells[:0]
	filled := 0
	for len(line) > 0 {
		for len(line) > 0 && (line[0] == ' ' || line[0] == '\t' && s.Separator != '\t') {
			line = line[1:]
		}
		var cell []byte
		quoted := len(line) > 0 && line[0] == '"'
		if quoted {
			cell, line = unquote(line)
		}
		var end int
		if s.Separator == ' ' {
			end = slices.IndexFunc(line, func(b byte) bool { return b == ' ' || b == '\t' })
		} else {
			end = bytes.IndexByte(line, s.Separator)
		}
		if end < 0 {
			end = len(line)
		}
		if !quoted {
			cell = line[:end]
		}
		if n := len(cell); n > 0 && (cell[0]-'!' > '~'-'!' || cell[n-1]-'!' > '~'-'!') {
			cell = bytes.Trim(bytes.TrimSpace(cell), "\x00\x1a\u200b\ufeff")
		}
		if s.Cells = append(s.Cells, cell); len(cell) > 0 {
			filled = len(s.Cells)
		}
		line = line[min(end+1, len(line)):]
	}
	s.Cells = s.Cells[:filled]
}

// unquote takes the quoted text that line starts with, rewriting it in place.
func unquote(line []byte) (cell, rest []byte) {
	cell = line[:0]
	for i := 1; i < len(line); i++ {
		if line[i] == '"' {
			if i++; i == len(line) || line[i] != '"' {
				return cell, line[i:]
			}
		}
		cell = append(cell, line[i])
	}
	return cell, nil
}

// Key reduces a heading to its letters and digits in lower case, so that
// "X (mm)" and "x_mm" are the same.
func Key(heading string) string {
	return strings.Map(func(r rune) rune {
		if r == 'µ' || r == 'μ' || r == '\uFFFD' { // the last is what a micro sign becomes outside UTF-8
			return 'u'
		}
		if r < 0x80 && (r < 'a' || r > 'z') && (r < '0' || r > '9') {
			return -1
		}
		return r
	}, strings.ToLower(heading))
}
