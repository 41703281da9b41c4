package files

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"panelwatch/sources/table"
)

const lvmMagic = "LabVIEW Measurement"

// lvmReader reads LabVIEW's text format: segments of rows, each of which may have a header of tags.
type lvmReader struct {
	*File
	*table.Scanner
	tags     map[string][]string // by table.Key
	headings []string
	rows     *rowStore

	intervalS float64
	segment   lvmSegment
	lastS     float64 // the time of the last row
}

// lvmSegment places a segment's rows on the file's clock.
type lvmSegment struct {
	x0, stampS float64 // as its header gives them
	startS     float64
	firstX     []float64
	rows       int
}

func openLVM(f *File) error {
	r := &lvmReader{File: f, tags: map[string][]string{}, Scanner: table.NewSeparated(f.fromStart(), lvmSeparator(f))}
	inHeader, inSpecial := true, false
	for r.Next() && f.store.err == nil {
		var err error
		switch first := r.Cells[0]; {
		case !inHeader && !inSpecial && (len(first) == 0 || isNumber(first)):
			err = r.readRow()
		case strings.HasSuffix(table.Key(string(first)), "special"):
			inSpecial = table.Key(string(first)) == "startspecial"
		case inSpecial:
		case table.Key(string(first)) == "xvalue":
			inHeader, err = false, r.startSegment()
		case !inHeader && !slices.Contains(lvmSegmentTags, table.Key(string(first))) && !r.Unended:
			err = notANumber(0, first)
		case len(r.tags) < 256:
			inHeader, r.tags[table.Key(string(first))] = true, r.Strings()
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", r.Line, err)
		}
	}
	if r.rows == nil || r.rows.count == 0 {
		return cmp.Or(r.Err(), errors.New("it has no X_Value row with samples under it; save it again with its header"))
	}
	if inHeader {
		f.noteCutOff()
	}
	all, err := r.rows.finish(r.Scanner)
	if err != nil {
		return err
	}
	return f.useSeries(all, reciprocal(r.intervalS))
}

// lvmSegmentTags are those that may open a segment's header.
var lvmSegmentTags = []string{"channels", "notes", "labviewmeasurement", "testname", "testnumbers", "testseries", "uutmn", "uutname", "uutsn"}

// lvmSeparator returns what follows the Separator tag, which stays true when a spreadsheet has saved the file with another.
func lvmSeparator(f *File) byte {
	for s := table.NewSeparated(f.fromStart(), 0); s.Next() && s.Line < 32; {
		if rest, found := strings.CutPrefix(strings.ToLower(string(s.Cells[0])), "separator"); found && rest != "" && strings.ContainsAny(rest[:1], "\t,;|") {
			return rest[0]
		}
	}
	return table.NewScanner(f.fromStart()).Separator
}

// tag returns a header's entry for a column, which stands over that column or over its own X column.
func (r *lvmReader) tag(key string, place int) string { return cellAt(r.tags[key], place) }

func (r *lvmReader) tagNumber(key string, place int) float64 {
	value, _ := table.Number([]byte(r.tag(key, place)))
	return value
}

func (r *lvmReader) startSegment() error {
	headings := r.Strings()
	if last := len(headings) - 1; strings.EqualFold(headings[last], "comment") {
		headings = headings[:last]
	}
	x0, stampS := r.tagNumber("x0", 1), r.stampS()
	if r.rows == nil {
		r.headings, r.segment = headings, lvmSegment{x0: x0, stampS: stampS, startS: x0}
		return r.makeColumns()
	}
	if !slices.Equal(headings, r.headings) {
		return errors.New("this segment has other channels than the first; save each in a file of its own")
	}
	if interval := r.tagNumber("deltax", 1); math.Abs(interval-r.intervalS) > 0.01*r.intervalS && r.tagNumber("samples", 1) > 0 {
		return errors.New("this segment has another rate than the first; save each in a file of its own")
	}
	// Delta_X is rounded and time stamps wander, so a segment that starts about on time follows on.
	old := r.segment
	elapsedS, lengthS := cmp.Or(x0-old.x0, stampS-old.stampS), float64(old.rows)*r.intervalS
	r.segment = lvmSegment{x0: x0, stampS: stampS, startS: r.lastS + r.intervalS}
	if elapsedS > 1.05*lengthS+2*r.intervalS && old.rows >= leastStretch {
		r.segment.startS = old.startS + elapsedS
	}
	return nil
}

// stampS returns when a segment began, in seconds from some day.
func (r *lvmReader) stampS() float64 {
	seconds, _ := timeOfDay([]byte(r.tag("time", 1)))
	if day, err := time.Parse("2006/01/02", r.tag("date", 1)); err == nil {
		seconds += float64(day.Unix() - 1.5e9)
	}
	return seconds
}

func (r *lvmReader) makeColumns() error {
	if len(r.headings) > maxColumns {
		return checkChannels(len(r.headings))
	}
	columns := make([]column, len(r.headings))
	for place, heading := range r.headings {
		c := &columns[place]
		c.cell, c.Name = place, heading
		if c.precise = table.Key(heading) == "xvalue"; c.precise {
			c.Unit = "s"
			continue
		}
		c.signal, c.Unit = true, r.tag("yunitlabel", place)
		if dimension := r.tag("xdimension", place); dimension != "" && !strings.EqualFold(dimension, "time") {
			c.Unusable = fmt.Sprintf("is measured against %.40q and not time; save the waveforms themselves", dimension)
		}
		interval := r.tagNumber("deltax", place)
		if r.intervalS == 0 && r.tag("samples", place) != "0" {
			r.intervalS = interval
		}
		if math.Abs(interval-r.intervalS) > 0.01*r.intervalS {
			c.RateHz = reciprocal(interval)
		}
	}
	r.rows = r.newRowStore(columns)
	return nil
}

func (r *lvmReader) readRow() error {
	if len(r.Cells) > len(r.headings) && len(slices.MaxFunc(r.Cells[:len(r.headings)], func(a, b []byte) int { return len(a) - len(b) })) == 0 {
		return nil // only a comment
	}
	if r.Unended && (len(r.Cells) < len(r.headings) || !isValue(string(r.Cells[len(r.headings)-1]))) {
		r.noteCutOff()
		return nil
	}
	if err := r.rows.parse(r.Cells); err != nil {
		return err
	}
	// X values may be absent, or start again in each segment.
	values, s := r.rows.values, &r.segment
	if s.rows == 0 {
		s.firstX = slices.Clone(values)
	}
	for i := range values {
		switch {
		case !r.rows.columns[i].precise:
		case !math.IsNaN(s.firstX[0]):
			values[i] += s.startS - s.firstX[0]
		case r.intervalS > 0 && i == 0:
			values[0], r.rows.blanks = s.startS+float64(s.rows)*r.intervalS, r.rows.blanks[min(1, len(r.rows.blanks)):]
		}
	}
	r.lastS, s.rows = values[0], s.rows+1
	r.rows.keep()
	return nil
}
