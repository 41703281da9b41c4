package wire

import (
	"bytes"
	"math"

	"panelwatch/sources/table"
)

// textLine is one line of the Arduino plotter's protocol: values apart by
// commas, tabs or spaces, each of which may follow a name and a colon.
type textLine struct {
	values []float64
	names  [][]byte // one a value, or none; they point into the line
	words  [][]byte // what is neither a value nor its name
	whole  bool     // no value has a decimal point or an exponent
}

func (l *textLine) parse(text []byte) {
	l.values, l.names, l.words, l.whole = l.values[:0], l.names[:0], l.words[:0], true
	// Among semicolons, a comma is a decimal mark.
	separator := byte(',')
	if bytes.IndexByte(bytes.TrimRight(text, "; \t"), ';') >= 0 {
		separator = ';'
	}
	labelled := bytes.IndexByte(text, ':') >= 0
	var name []byte
	for len(text) > 0 {
		if c := text[0]; c == separator || c == ';' || c == ' ' || c == '\t' {
			if text = text[1:]; c != ' ' && name != nil {
				l.words, name = append(l.words, name), nil
			}
			continue
		}
		if labelled && name == nil {
			// A name may hold spaces, but no other separator.
			if end := bytes.IndexAny(text, ":,;\t"); end >= 0 && text[end] == ':' {
				name, text = text[:len(bytes.TrimRight(text[:end], " "))], text[end+1:]
				continue
			}
		}
		end, whole := 0, true
		for ; end < len(text) && text[end] != separator && text[end] != ';' && text[end] != ' ' && text[end] != '\t'; end++ {
			whole = whole && (text[end]-'0' <= 9 || text[end] == '-')
		}
		l.add(name, text[:end], whole)
		name, text = nil, text[end:]
	}
	if name != nil {
		l.words = append(l.words, name)
	}
}

// add takes in one field, whose name may be nil.
func (l *textLine) add(name, field []byte, whole bool) {
	value, ok := number(field)
	if !ok {
		l.words = append(l.words, field)
		return
	}
	l.values, l.whole = append(l.values, value), l.whole && whole
	if name != nil {
		l.names = append(l.names, name)
	}
}

// number also takes what Arduino prints for a float that has no digits.
func number(text []byte) (float64, bool) {
	if value, ok := table.Number(text); ok {
		return value, true
	}
	switch string(text) {
	case "nan", "-nan", "NaN":
		return math.NaN(), true
	case "inf", "ovf":
		return math.Inf(1), true
	case "-inf":
		return math.Inf(-1), true
	}
	return 0, false
}

// isData reports whether the line is nothing but values, all named or none.
func (l *textLine) isData() bool {
	return len(l.words) == 0 && len(l.values) > 0 && (len(l.names) == 0 || len(l.names) == len(l.values))
}

func texts(fields [][]byte) (texts []string) {
	for _, field := range fields {
		texts = append(texts, string(field))
	}
	return texts
}

// arrange puts named values in the order of the names, and reports whether they bear just those.
func (l *textLine) arrange(names []string) bool {
	for c, name := range names {
		i := c
		for i < len(l.names) && string(l.names[i]) != name {
			i++
		}
		if i == len(l.names) {
			return false
		}
		l.names[c], l.names[i], l.values[c], l.values[i] = l.names[i], l.names[c], l.values[i], l.values[c]
	}
	return true
}
