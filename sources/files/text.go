package files

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"panelwatch/sources/pcm"
	"panelwatch/sources/table"
)

// openText reads a table of numbers from an oscilloscope, a logger or a script.
func openText(f *File) error {
	s := table.NewScanner(f.fromStart())
	head, err := readHead(s)
	if err != nil {
		return err
	}
	if len(head.rows) > 0 && strings.HasPrefix(head.rows[0][0], lvmMagic) {
		return openLVM(f)
	}
	l, err := findLayout(head)
	if err != nil {
		return err
	}
	s = table.NewSeparated(f.fromStart(), s.Separator)
	var all []*series
	if l.transposed {
		all, err = f.readRowsAsChannels(s, l)
	} else {
		all, err = f.readColumns(s, l)
	}
	if err != nil {
		return err
	}
	return f.useSeries(all, l.stated.settle(f))
}

func (f *File) fromStart() io.Reader { return io.NewSectionReader(f.data, 0, f.data.Size()) }

// readColumns reads the rows of numbers. Text may follow them, as a footer, but not come among them.
func (f *File) readColumns(s *table.Scanner, l *layout) ([]*series, error) {
	rows := f.newRowStore(l.columns)
	var stray error
	strayLine := 0
	for s.Next() && f.store.err == nil {
		if s.Line < l.firstLine || table.IsComment(s.Cells[0]) {
			continue
		}
		err := rows.parse(s.Cells)
		switch {
		case s.Unended && rows.count > 0 && (err != nil && isValue(string(s.Cells[0])) || err == nil && l.isCutShort(s.Cells)):
			f.noteCutOff()
		case err == nil && stray != nil:
			return nil, stray
		case err == nil && len(s.Cells) > l.width && slices.ContainsFunc(s.Cells[l.width:], isNumber):
			return nil, fmt.Errorf("line %d has %d cells where the rows above have %d; mend or delete it", s.Line, len(s.Cells), l.width)
		case err == nil:
			rows.keep()
		case l.titles[titleKey(s.Strings())]: // captures were joined, headings and all
		case stray == nil:
			stray, strayLine = fmt.Errorf("line %d: %w", s.Line, err), s.Line
		}
	}
	if stray != nil && rows.count == 0 {
		return nil, stray
	} else if stray != nil {
		f.notef("the text from line %d on is not read", strayLine)
	}
	return rows.finish(s)
}

// readRowsAsChannels reads a bare matrix that has time along its rows.
func (f *File) readRowsAsChannels(s *table.Scanner, l *layout) (all []*series, err error) {
	var stored []byte
	for s.Next() && f.store.err == nil {
		if s.Line < l.firstLine {
			continue
		}
		row, cells := &series{}, s.Cells
		if _, ok := cellValue(cells[0]); !ok {
			row.Name, row.Unit = SplitUnit(string(cells[0]))
			cells = cells[1:]
		}
		stored = stored[:0]
		for i, cell := range cells {
			value, ok := cellValue(cell)
			if !ok {
				return nil, fmt.Errorf("line %d: %w", s.Line, notANumber(i+len(s.Cells)-len(cells), cell))
			}
			stored = binary.LittleEndian.AppendUint64(stored, math.Float64bits(value))
		}
		before := f.store.size
		_, _ = f.store.Write(stored) // its error is kept
		row.data = f.store.since(before)
		row.add(run{encoding: float64LE, count: int64(len(cells)), stride: 8}, row.data.Size())
		if all = append(all, row); len(all) > maxColumns {
			return nil, checkChannels(len(l.columns))
		}
	}
	return all, cmp.Or(s.Err(), f.store.err)
}

// column is one of a table's columns of numbers.
type column struct {
	series
	cell    int  // its place in a row
	precise bool // it may hold times, which need more digits than samples do
	rises   bool // in the first rows, as times do
	inCells bool // its cells carry their unit
	clock   bool // it holds times of day
	comma   bool // its decimal mark is a comma, so a point would mark thousands
	point   bool // and the reverse
	blanks  int64
	last    float64
}

// rowStore turns rows of text into rows of binary numbers in the file's store.
type rowStore struct {
	*File
	columns []column
	values  []float64 // of the row last parsed
	blanks  []int     // its columns that are empty
	count   int64
	pending []byte
}

func (f *File) newRowStore(columns []column) *rowStore {
	return &rowStore{File: f, columns: columns, values: make([]float64, len(columns))}
}

func (r *rowStore) parse(cells [][]byte) error {
	r.blanks = r.blanks[:0]
	for i := range r.columns {
		c := &r.columns[i]
		if c.cell >= len(cells) || len(cells[c.cell]) == 0 {
			r.values[i], r.blanks = math.NaN(), append(r.blanks, i)
			continue
		}
		cell := cells[c.cell]
		value, mark, ok := table.MarkedNumber(cell)
		switch {
		case ok && (mark == ',' && c.point || mark == '.' && c.comma):
			return fmt.Errorf("%q in column %d may be thousands or decimals; use one decimal mark and no thousands mark", cell, c.cell+1)
		case ok:
		case c.clock:
			if value, ok = timeOfDay(cell); ok {
				const day = 24 * 3600
				value += day * math.Round((c.last-value)/day) // past midnight
				c.last = value
			}
		default:
			if value, ok = markValue(cell); !ok && c.inCells {
				var unit string
				value, unit = valueWithUnit(cell)
				ok = unit == c.Unit
			}
		}
		if r.values[i] = value; !ok {
			return notANumber(c.cell, cell)
		}
	}
	if len(r.blanks) == len(r.columns) {
		return notANumber(0, bytes.Join(cells, []byte{' '}))
	}
	return nil
}

func notANumber(place int, cell []byte) error {
	return fmt.Errorf("%.40q in column %d is not a number; mend or delete the line", cell, place+1)
}

// keep stores the row last parsed.
func (r *rowStore) keep() {
	for _, i := range r.blanks {
		r.columns[i].blanks++
	}
	for i, value := range r.values {
		if r.columns[i].precise {
			r.pending = binary.LittleEndian.AppendUint64(r.pending, math.Float64bits(value))
		} else {
			r.pending = binary.LittleEndian.AppendUint32(r.pending, math.Float32bits(float32(value)))
		}
	}
	if r.count++; len(r.pending) >= 64<<10 {
		r.flush()
	}
}

func (r *rowStore) flush() {
	_, _ = r.store.Write(r.pending) // its error is kept
	r.pending = r.pending[:0]
}

// finish returns the columns that hold anything.
func (r *rowStore) finish(s *table.Scanner) (all []*series, err error) {
	r.flush()
	if err := cmp.Or(s.Err(), r.store.err); err != nil {
		return nil, err
	}
	if r.count == 0 {
		return nil, errNoNumbers
	}
	data, at := r.store.since(0), int64(0)
	for i := range r.columns {
		c, encoding := &r.columns[i], pcm.F32LE
		if c.precise {
			encoding = float64LE
		}
		c.data = data
		c.add(run{encoding: encoding, at: at, count: r.count, stride: data.Size() / r.count}, data.Size())
		if c.Samples, at = c.Samples-c.blanks, at+int64(encoding.Bytes); c.Samples > 0 {
			all = append(all, &c.series)
		}
	}
	return all, nil
}

var errNoNumbers = errors.New("it is not a table of numbers, nor a WAV, TDMS, MAT, NumPy or Vallen file; export the waveforms as one of these")
