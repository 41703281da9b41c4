package guide

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

const gravity = 9.80665 // m/s²

// Drop is a known mass let fall upright from a known height. The zero value is a tap by hand.
type Drop struct {
	MassKG, HeightMM float64
	Class            impact.Class // empty to leave it to the panel's limits
}

// ParseDrop reads a mass and a height as people type them, such as "100 g" and
// "0,5m", and a class, which may be empty. Bare numbers are grams and millimetres.
func ParseDrop(mass, height, class string) (Drop, error) {
	d := Drop{
		MassKG:   measure(mass, map[string]float64{"": 1e-3, "g": 1e-3, "kg": 1}),
		HeightMM: measure(height, map[string]float64{"": 1, "mm": 1, "cm": 10, "m": 1000}),
		Class:    impact.Class(strings.ToLower(strings.TrimSpace(class))),
	}
	switch {
	case !(d.MassKG >= 1e-3 && d.MassKG <= 100):
		return d, fmt.Errorf("the mass is %.20q; give 1 g to 100 kg, such as 100g", mass)
	case !(d.HeightMM >= 1 && d.HeightMM <= 20_000):
		return d, fmt.Errorf("the height is %.20q; give 1 mm to 20 m, such as 50mm", height)
	case d.Class != "" && !slices.Contains(impact.Graded, d.Class):
		return d, fmt.Errorf("the class is %.20q; give safe, warning or danger, or leave it out", class)
	}
	return d, nil
}

// measure returns a number times its unit's factor, or 0 if it cannot be read one way only.
func measure(text string, units map[string]float64) float64 {
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz ")
	if whole, part, _ := strings.Cut(digits, ","); len(part) == 3 && whole != "0" {
		return 0 // 1,500 is one and a half to some, and fifteen hundred to others
	}
	number, _ := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	return number * units[strings.TrimSpace(text[len(digits):])]
}

// EnergyJ returns the energy with which the mass lands.
func (d Drop) EnergyJ() float64 { return d.MassKG * gravity * d.HeightMM / 1000 }

func (d Drop) String() string {
	return fmt.Sprintf("%.5g g from %.5g mm", 1000*d.MassKG, d.HeightMM)
}

func (d Drop) label(at panel.Point) impact.Label {
	return impact.Label{At: at, EnergyJ: d.EnergyJ(), MassKG: d.MassKG, Class: d.Class}
}

// dropOf returns the drop that a label describes; a tap if it gives no mass and energy.
func dropOf(label impact.Label) Drop {
	if label.MassKG == 0 || label.EnergyJ == 0 {
		return Drop{}
	}
	return Drop{label.MassKG, 1000 * label.EnergyJ / (label.MassKG * gravity), label.Class}
}

// isLike allows for the rounding of a label that has been saved as text.
func (d Drop) isLike(other Drop) bool {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 0.005*a }
	return near(d.MassKG, other.MassKG) && near(d.HeightMM, other.HeightMM)
}
