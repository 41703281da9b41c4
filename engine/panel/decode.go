package panel

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// required lists the keys whose absence cannot be read as zero.
var required = []string{"width_mm", "height_mm", "full_scale_volts", "x_mm", "y_mm"}

// unsetAtZero lists the keys for which a written zero would silently mean "not set".
var unsetAtZero = []string{"gain", "warning_j", "danger_j", "danger_force_n"}

// decodeTable fills a struct from a TOML table. Unlike the library's decoder it
// ignores letter case, takes a number for text, and says what to write instead.
func decodeTable(table map[string]any, into any) error {
	target := reflect.ValueOf(into).Elem()
	keys := keysOf(target.Type())
	given := make([]bool, len(keys))
	for _, key := range slices.Sorted(maps.Keys(table)) {
		i := slices.Index(keys, strings.ToLower(key))
		switch {
		case i < 0:
			return unknownKey(key, keys)
		case given[i]:
			return fmt.Errorf("%s is given twice; keep one", keys[i])
		}
		given[i] = true
		if err := decodeValue(keys[i], table[key], target.Field(i).Addr().Interface()); err != nil {
			return err
		}
	}
	for i, key := range keys {
		if !given[i] && slices.Contains(required, key) {
			return fmt.Errorf("%s is missing; add a line %s = …", key, key)
		}
	}
	return nil
}

func decodeValue(key string, value, into any) error {
	switch into := into.(type) {
	case *string:
		switch value.(type) {
		case string, int64, float64:
			*into = strings.TrimSpace(fmt.Sprint(value))
		default:
			return fmt.Errorf("%s must be text; put it in quotes", key)
		}
	case *float64:
		number, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(value)), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("%s is %.40q; write a number like 12.5, without a unit", key, fmt.Sprint(value))
		}
		if number == 0 && slices.Contains(unsetAtZero, key) {
			return fmt.Errorf("%s is 0; give it above 0, or leave it out", key)
		}
		*into = number
	case *int:
		number, err := strconv.Atoi(fmt.Sprint(value))
		if err != nil {
			return fmt.Errorf("%s is %.40q; write a whole number", key, fmt.Sprint(value))
		}
		*into = number
	case *Limits:
		table, ok := value.(map[string]any)
		if !ok {
			return fmt.Errorf("%s must be a section; put its keys under a line [%s]", key, key)
		}
		if err := decodeTable(table, into); err != nil {
			return fmt.Errorf("[%s]: %w", key, err)
		}
	case *[]Sensor:
		return decodeSensors(value, into)
	}
	return nil
}

func decodeSensors(value any, into *[]Sensor) error {
	list, ok := value.([]any)
	if !ok {
		list = []any{nil}
	}
	for i, item := range list {
		table, ok := item.(map[string]any)
		if !ok {
			return fmt.Errorf("sensors must be a list; start each sensor with a line [[sensors]]")
		}
		sensor := Sensor{Name: fmt.Sprintf("S%d", i+1)}
		if err := decodeTable(table, &sensor); err != nil {
			return fmt.Errorf("sensor %d: %w", i+1, err)
		}
		*into = append(*into, sensor)
	}
	return nil
}

func keysOf(table reflect.Type) []string {
	keys := make([]string, table.NumField())
	for i := range keys {
		keys[i], _, _ = strings.Cut(table.Field(i).Tag.Get("toml"), ",")
	}
	return keys
}

func unknownKey(key string, known []string) error {
	typed := strings.ToLower(key)
	for table, place := range map[reflect.Type]string{
		reflect.TypeFor[Panel]():  "at the top, above every [section]",
		reflect.TypeFor[Limits](): "under [limits]",
		reflect.TypeFor[Sensor](): "under a [[sensors]] line",
	} {
		if typed != "name" && slices.Contains(keysOf(table), typed) {
			return fmt.Errorf("key %q is in the wrong place; move it %s", key, place)
		}
	}
	unlikeness := func(right string) int {
		if stem, _, _ := strings.Cut(right, "_"); stem == typed {
			return 0 // only the unit was left off
		}
		return editDistance(typed[:min(len(typed), 40)], right)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return unlikeness(a) - unlikeness(b) })
	if unlikeness(nearest) > max(len(typed), len(nearest))/2 {
		return fmt.Errorf("unknown key %.40q; the keys here are %s", key, strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown key %.40q; did you mean %s?", key, nearest)
}

// editDistance is Levenshtein's.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
