// Package manifest reads and writes the CSV files that list hits whose truth
// is known: a capture file, or an arrival time a sensor, with each hit's label.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/sources/table"
)

// MaxRows is the most hits that a manifest may list.
const MaxRows = 100_000

// maxTitleRows is how far down the header may be.
const maxTitleRows = 50

const gravity = 9.80665 // m/s²

// Row is one hit.
type Row struct {
	File      string // joined to the manifest's folder; empty in a table of arrival times
	Line      int
	Label     impact.Label
	ArrivalUS []float64 // one a sensor, NaN where the table has none; nil if there is a File
}

// Read returns a manifest's rows, each of which lies on the panel.
func Read(path string, p *panel.Panel) ([]Row, error) {
	return read(path, func(r *row) Row {
		hit := Row{File: r.file(), Line: r.Line, Label: r.label(p)}
		if hit.File == "" {
			hit.ArrivalUS = r.arrivals(p)
		}
		return hit
	})
}

// Files returns the capture files that a manifest lists, whatever their labels.
func Files(path string) ([]string, error) {
	return read(path, func(r *row) string {
		if !r.has("file") {
			r.fail("there is no file column, so nothing to replay; a table of arrival times serves only train and evaluate")
		}
		return r.file()
	})
}

// Is reports whether a file is a manifest rather than a recording.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return findHeader(table.NewScanner(io.LimitReader(f, 8<<10))) != nil
}

func read[T any](path string, parse func(*row) T) ([]T, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; give the CSV file that lists its hits as file,x_mm,y_mm", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check the path", path, errors.Unwrap(err))
	}
	defer f.Close()
	r := &row{Scanner: table.NewScanner(f), folder: filepath.Dir(path)}
	if r.header = findHeader(r.Scanner); r.header == nil {
		return nil, fmt.Errorf("%s has no header row; start it with file,x_mm,y_mm and save it as CSV", path)
	}
	for i, key := range r.header {
		if slices.Contains(columns, key) && slices.Index(r.header, key) < i {
			r.fail("column %s appears twice; keep one", key)
		}
	}
	var rows []T
	for r.err == nil && r.Next() {
		if !r.isHit() {
			continue
		}
		if len(r.Cells) > len(r.header) && r.Separator == ',' {
			r.fail("%d cells under %d headings; quote any cell that holds a comma, or name every column", len(r.Cells), len(r.header))
		}
		if rows = append(rows, parse(r)); len(rows) > MaxRows {
			r.fail("a manifest may list at most %d hits; split it", MaxRows)
		}
	}
	if err := errors.Join(r.err, r.Err()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s lists no hits; add a row for each under the header", path)
	}
	return rows, nil
}

// columns are the headings that a manifest may have, beside arrival times.
var columns = []string{"file", "x_mm", "y_mm", "energy_j", "angle_deg", "class", "mass_kg", "mass_g", "height_mm"}

// keys returns a row's cells as headings, those of known columns spelled as in columns.
func keys(s *table.Scanner) []string {
	header := s.Strings()
	for i, heading := range header {
		header[i] = table.Key(heading)
		if header[i] == "filename" {
			header[i] = "file"
		}
		for _, column := range columns {
			if header[i] == strings.ReplaceAll(column, "_", "") {
				header[i] = column
			}
		}
	}
	return header
}

// findHeader passes over any titles, and returns nil if no header follows.
func findHeader(s *table.Scanner) []string {
	for range maxTitleRows {
		if !s.Next() {
			break
		}
		header := keys(s)
		has := func(key string) bool { return slices.Contains(header, key) }
		if has("x_mm") && has("y_mm") || has("file") && (has("x_mm") || has("y_mm") || has("x") && has("y")) {
			return header
		}
	}
	return nil
}

// row reads the cells of the scanner's row, and keeps the first error.
type row struct {
	*table.Scanner
	header []string
	folder string
	err    error

	sawComma, sawPoint bool // as decimal marks
}

func (r *row) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: %s", r.Line, fmt.Sprintf(format, args...))
	}
}

// isHit is false for a comment, a row of the usual units, and the header again where manifests were joined.
func (r *row) isHit() bool {
	if table.IsComment(r.Cells[0]) {
		if r.header[0] != "file" {
			return false
		}
		_, err := os.Stat(filepath.Join(r.folder, string(r.Cells[0])))
		return err == nil // a capture named as in #1.wav
	}
	cells := keys(r.Scanner)
	return !slices.Equal(cells, r.header) && (!slices.Contains(cells, "mm") || slices.ContainsFunc(cells, func(unit string) bool {
		return !slices.Contains([]string{"", "mm", "j", "deg", "°", "kg", "us"}, unit)
	}))
}

func (r *row) has(column string) bool { return slices.Contains(r.header, column) }

// text returns a column's cell, or "" where it is absent or marked as not known.
func (r *row) text(column string) string {
	i := slices.Index(r.header, column)
	if i < 0 || i >= len(r.Cells) {
		return ""
	}
	if text := string(r.Cells[i]); !table.IsMissing(text) {
		return text
	}
	return ""
}

var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

// number returns a column's value, or NaN where there is none.
func (r *row) number(column string) float64 {
	text := r.text(column)
	if text == "" {
		return math.NaN()
	}
	value, ok := table.Number([]byte(text))
	comma, point := strings.Contains(text, ","), strings.Contains(text, ".")
	switch {
	case !ok:
		r.fail("%s is %q; write a plain number, with no unit or thousands mark", column, text)
	case !grouped.MatchString(text):
		r.sawComma, r.sawPoint = r.sawComma || comma, r.sawPoint || point
	case comma && !r.sawComma && (r.sawPoint || r.Separator == ','), point && r.sawComma && !r.sawPoint:
		r.fail("%s is %q, which may be thousands or decimals; use one decimal mark and no thousands mark", column, text)
	}
	return value
}

// positive returns an optional column's value, or 0 where there is none.
func (r *row) positive(column string) float64 {
	value := r.number(column)
	if value <= 0 {
		r.fail("%s is %s; give a number above zero, or leave it empty", column, r.text(column))
	}
	if math.IsNaN(value) {
		return 0
	}
	return value
}

func (r *row) file() string {
	if !r.has("file") {
		return ""
	}
	name := r.text("file")
	if name == "" {
		r.fail("the file cell is empty; name the capture, or delete the row")
	} else if !utf8.ValidString(name) {
		r.fail("the file name %q is not UTF-8; save the manifest as CSV UTF-8", name)
	}
	if name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.folder, name)
}

func (r *row) label(p *panel.Panel) impact.Label {
	label := impact.Label{
		At:       panel.Point{XMM: r.number("x_mm"), YMM: r.number("y_mm")},
		EnergyJ:  r.positive("energy_j"),
		AngleDeg: r.positive("angle_deg"),
		MassKG:   r.positive("mass_kg"),
		Class:    impact.Class(strings.ToLower(r.text("class"))),
	}
	if label.MassKG == 0 {
		label.MassKG = r.positive("mass_g") / 1000
	}
	if label.EnergyJ == 0 {
		label.EnergyJ = label.MassKG * gravity * r.positive("height_mm") / 1000
	}
	if label.Class == impact.Unknown {
		label.Class = ""
	}
	// A column in another unit would otherwise be passed over, and its labels lost.
	for _, key := range r.header {
		if (key == "energy" || key == "energymj") && !r.has("energy_j") || (key == "angle" || key == "anglerad") && !r.has("angle_deg") {
			r.fail("column %q is not in a known unit; use energy_j and angle_deg", key)
		}
	}
	switch {
	case math.IsNaN(label.At.XMM + label.At.YMM):
		r.fail("the hit has no position; give x_mm and y_mm")
	case !p.Contains(label.At):
		r.fail("x %g, y %g mm is off the %g×%g mm panel; measure in millimetres from its lower left corner", label.At.XMM, label.At.YMM, p.WidthMM, p.HeightMM)
	case label.AngleDeg >= 180:
		r.fail("angle_deg is %g; measure it from the surface, so that 90 is upright", label.AngleDeg)
	case label.Class != "" && !slices.Contains(impact.Graded, label.Class):
		r.fail("class is %q; write safe, warning or danger, or leave it empty", r.text("class"))
	}
	return label
}

func (r *row) arrivals(p *panel.Panel) []float64 {
	times := make([]float64, len(p.Sensors))
	for i, sensor := range p.Sensors {
		column := table.Key(sensor.Name) + "us"
		if !r.has(column) {
			r.fail("there is no file column, and no %s_us column of arrival times; add one or the other", sensor.Name)
		}
		times[i] = r.number(column)
	}
	return times
}
