package files

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"panelwatch/sources/pcm"
	"panelwatch/sources/table"
)

// maxArrays is the most variables, fields and cells that a file may hold.
const maxArrays = 100_000

// array is a named block of numbers in a MATLAB or NumPy file.
type array struct {
	name        string
	shape       []int64
	columnMajor bool
	data        *io.SectionReader
	at          int64
	encoding    pcm.Encoding
	scale       func([]float64) // from stored numbers to values; may be nil
	itemBytes   int64           // from one element to the next
	class       pcm.Encoding    // what the numbers are, which MATLAB may store in less
}

// workspace gathers a file's variables, from which finish picks the waveforms.
type workspace struct {
	*File
	arrays   []array
	lone     []array // of one number
	scalars  map[string]float64
	unit     string // of the waveforms
	stated   statedRate
	unusable []string // what was passed over, and why
	seen     int
}

// count guards against a file of endless small variables.
func (w *workspace) count() error {
	if w.seen++; w.seen > maxArrays {
		return fmt.Errorf("it has more than %d variables; save only the waveforms", maxArrays)
	}
	return w.ctx.Err()
}

func (w *workspace) passOver(name, why string) {
	w.unusable = append(w.unusable, strings.TrimSpace(name+" "+why))
}

// addText takes a string variable, which may name the waveforms' unit.
func (w *workspace) addText(name, text string) {
	if verticalUnitName.MatchString(table.Key(lastPart(name))) {
		w.unit = text
	}
}

func (w *workspace) add(a array) error {
	elements := int64(1)
	for _, size := range a.shape {
		if size < 0 || size > 0 && elements > MaxSamples/size {
			return fmt.Errorf("array %q declares the shape %v, beyond the limit of %d samples; export it again", a.name, a.shape, int64(MaxSamples))
		}
		elements *= size
	}
	if a.at+(elements-1)*a.itemBytes+int64(a.encoding.Bytes) > a.data.Size() {
		w.noteCutOff()
	}
	a.shape = slices.DeleteFunc(a.shape, func(size int64) bool { return size == 1 })
	switch {
	case elements == 0:
	case elements == 1:
		if stored := readUpTo(a.data, a.at, int64(a.encoding.Bytes)); len(stored) == a.encoding.Bytes {
			if w.scalars == nil {
				w.scalars = map[string]float64{}
			}
			value := []float64{a.encoding.Value(stored)}
			if a.scale != nil {
				a.scale(value)
			}
			a.shape = []int64{1, 1}
			w.scalars[a.name], w.lone = value[0], append(w.lone, a)
			w.stated.consider(lastPart(a.name), w.scalars[a.name], "")
		}
	case len(a.shape) > 2:
		w.passOver(a.name, fmt.Sprintf("has %d dimensions", len(a.shape)))
	default:
		a.shape = append(a.shape, 1)[:2]
		w.arrays = append(w.arrays, a)
	}
	return nil
}

// The longer axis is time.
func (a array) length() int64   { return max(a.shape[0], a.shape[1]) }
func (a array) channels() int64 { return min(a.shape[0], a.shape[1]) }

// finish takes the arrays of the length that holds the most numbers, and those nearly as long.
func (w *workspace) finish() error {
	if len(w.arrays) == 0 && w.unusable != nil {
		return fmt.Errorf("its array %.200s; save the waveforms as float32, float64 or integers, in a matrix or a vector a channel", w.unusable[0])
	}
	if len(w.arrays) == 0 {
		w.arrays = w.lone
	}
	numbers, best := map[int64]int64{}, int64(0)
	for _, a := range w.arrays {
		numbers[a.length()] += a.length() * a.channels()
	}
	for length, total := range numbers {
		if total > numbers[best] || total == numbers[best] && length < best {
			best = length
		}
	}
	var all []*series
	var leftOut []string
	for _, a := range w.arrays {
		if a.length() < best-best/10 || a.length() > best+best/10 {
			leftOut = append(leftOut, a.name)
			continue
		}
		if count := int64(len(all)) + a.channels(); count > maxColumns {
			return checkChannels(count)
		}
		for c := range a.channels() {
			all = append(all, w.series(a, c))
		}
	}
	if leftOut = append(leftOut, w.unusable...); len(leftOut) > 0 {
		w.notef("not taken as channels: %.200s", strings.Join(leftOut, ", "))
	}
	if err := w.useSeries(all, w.stated.settle(w.File)); err != nil {
		return err
	}
	// A lone matrix's columns have no names of their own.
	if base, _, found := strings.Cut(w.Channels[0].Name, "#"); found &&
		!slices.ContainsFunc(w.Channels, func(c Channel) bool { return !strings.HasPrefix(c.Name, base+"#") }) {
		for c := range w.Channels {
			w.Channels[c].Name = ""
		}
	}
	return nil
}

func (w *workspace) series(a array, channel int64) *series {
	s := &series{data: a.data, scale: a.scale}
	s.Name, s.Unit = SplitUnit(a.name)
	if a.channels() > 1 {
		s.Name = fmt.Sprintf("%s#%d", s.Name, channel+1)
	}
	r := run{encoding: a.encoding, at: a.at + channel*a.itemBytes, count: a.length(), stride: a.channels() * a.itemBytes}
	if timeIsFirst := a.shape[0] >= a.shape[1]; timeIsFirst == a.columnMajor {
		r.at, r.stride = a.at+channel*a.length()*a.itemBytes, a.itemBytes
	}
	s.add(r, a.data.Size())

	// Keysight scopes save counts, with their scale beside them.
	parent := strings.TrimSuffix(a.name, lastPart(a.name))
	key := table.Key(lastPart(s.Name))
	switch slope := w.scalars[parent+"YInc"]; {
	case a.class.Kind != pcm.Float && slope != 0:
		s.scale, s.Unit = polynomial([]float64{w.scalars[parent+"YOrg"], slope}), "V"
	case s.Unit != "" || onlyTime.MatchString(key) || shortName.MatchString(key):
	case a.class.Kind != pcm.Float:
		s.holdsCounts(a.class)
	default:
		s.Unit = w.unit
	}
	return s
}

// polynomial returns a scale with these coefficients, the constant first.
func polynomial(coefficients []float64) func([]float64) {
	if len(coefficients) == 2 {
		offset, slope := coefficients[0], coefficients[1]
		return func(values []float64) {
			for i, v := range values {
				values[i] = offset + slope*v
			}
		}
	}
	return func(values []float64) {
		for i, v := range values {
			sum := 0.0
			for _, coefficient := range slices.Backward(coefficients) {
				sum = sum*v + coefficient
			}
			values[i] = sum
		}
	}
}
