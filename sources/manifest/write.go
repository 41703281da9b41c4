package manifest

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"panelwatch/internal/atomicfile"
	"panelwatch/sources/table"
)

// Write saves rows as a new manifest. Each File is a path as Read returns it.
func Write(path string, rows []Row) error { return extend(path, nil, rows) }

// Append adds a row to a manifest, which it creates if need be. The rows,
// columns and titles that are there already stay.
func Append(path string, row Row) error {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return extend(path, old, []Row{row})
}

func extend(path string, old []byte, rows []Row) error {
	s := table.NewScanner(bytes.NewReader(old))
	header := findHeader(s)
	headerLine, headerAt := s.Line, 0
	var lines [][]string
	for s = table.NewScanner(bytes.NewReader(old)); s.Next(); {
		if s.Line == headerLine {
			headerAt = len(lines)
		}
		lines = append(lines, s.Strings())
	}
	if len(lines) == 0 {
		header, lines = slices.Clone(columns[:3]), [][]string{slices.Clone(columns[:3])}
	}
	if !slices.Contains(header, "file") || s.Err() != nil {
		return fmt.Errorf("cannot add to %s: it is not a manifest of capture files; name another", path)
	}

	for _, row := range rows {
		cells := row.cells(filepath.Dir(path))
		line := make([]string, len(header))
		for _, column := range columns {
			if cells[column] == "" {
				continue
			}
			if !slices.Contains(header, column) {
				header, lines[headerAt], line = append(header, column), append(lines[headerAt], column), append(line, "")
			}
			line[slices.Index(header, column)] = cells[column]
		}
		lines = append(lines, line)
	}

	var text bytes.Buffer
	w := csv.NewWriter(&text)
	if s.Separator != ' ' {
		w.Comma = rune(s.Separator)
	}
	for i := headerAt; i < len(lines); i++ {
		lines[i] = append(lines[i], make([]string, max(0, len(header)-len(lines[i])))...)
	}
	if err := w.WriteAll(lines); err != nil {
		return err
	}
	return atomicfile.Write(path, text.Bytes())
}

func (r Row) cells(folder string) map[string]string {
	file, _ := filepath.Abs(r.File)
	folder, _ = filepath.Abs(folder)
	if relative, err := filepath.Rel(folder, file); err == nil {
		file = relative
	}
	if file = filepath.ToSlash(file); strings.IndexAny(file, "=+-@#") == 0 {
		file = "./" + file // or it would be a formula to a spreadsheet, or a comment
	}
	number := func(value float64) string {
		text := strconv.FormatFloat(value, 'g', 10, 64)
		if grouped.MatchString(text) {
			text += "0" // or among decimal commas it could be thousands
		}
		return text
	}
	cells := map[string]string{"file": file, "x_mm": number(r.Label.At.XMM), "y_mm": number(r.Label.At.YMM), "class": string(r.Label.Class)}
	for column, value := range map[string]float64{"energy_j": r.Label.EnergyJ, "angle_deg": r.Label.AngleDeg, "mass_kg": r.Label.MassKG} {
		if value != 0 {
			cells[column] = number(value)
		}
	}
	return cells
}
