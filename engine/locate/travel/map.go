// Package travel locates a hit from its arrival times by a forward model.
//
// For each of several pickers, the arrival at sensor j is
//
//	t0 + (1 + δ)·slowness·(path_j(x) + field_j(x))
//
// where the path is the distance stretched by anisotropy, and the field is what
// the references add to it. The moment t0 and the change of speed δ are unknown
// for every hit. Times are handled as the millimetres that they amount to.
package travel

import (
	"math"
	"slices"
	"sync"

	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
)

// Picks holds arrivals in microseconds: a row a picker, a column a sensor, NaN where there is none.
type Picks [][]float64

// Term is one picker's part in the model.
type Term struct {
	Picker          int // its row in Picks
	SlownessUSPerMM float64
	VarianceMM2     float64 // what the field's variances are relative to
}

// Map is the model for one panel. It is safe for concurrent use.
type Map struct {
	Terms       []Term     // the best first
	SpeedSpread float64    // the standard deviation of δ
	Data        field.Data // with no places if uncalibrated

	once  sync.Once
	field *field.Field
	mesh  *mesh
}

func newMap(p *panel.Panel) *Map {
	m := &Map{}
	m.Data.Size = panel.Point{XMM: p.WidthMM, YMM: p.HeightMM}
	for _, sensor := range p.Sensors {
		m.Data.Sensors = append(m.Data.Sensors, sensor.At())
	}
	return m
}

// Without returns the map less some places, with all else as it was fitted.
func (m *Map) Without(drop func(panel.Point) bool) *Map {
	m.prepare()
	return &Map{Terms: m.Terms, SpeedSpread: m.SpeedSpread, Data: m.Data.Without(drop), mesh: m.mesh}
}

func (m *Map) prepare() {
	m.once.Do(func() {
		if len(m.Data.Places) > 0 {
			m.field = m.Data.Condition()
		}
		if m.mesh == nil {
			m.mesh = newMesh(m)
		}
	})
}

func (m *Map) diagonalMM() float64 { return math.Hypot(m.Data.Size.XMM, m.Data.Size.YMM) }

// expected returns the arrivals from a point: for each sensor, a value a term.
func (m *Map) expected(at panel.Point) []float64 {
	mm := make([]float64, len(m.Data.Sensors)*len(m.Terms))
	if m.field != nil {
		m.field.At(mm, at)
	}
	for j := range m.Data.Sensors {
		lengthMM, _ := m.Data.Path(at, j)
		for k := range m.Terms {
			mm[j*len(m.Terms)+k] += lengthMM
		}
	}
	return mm
}

// ContactUS returns when a hit at a point would have reached a sensor right
// under it, by the best picker that timed it. It is NaN if none did.
func (m *Map) ContactUS(picks Picks, at panel.Point) float64 {
	if contactsUS := m.contactsUS(picks, at); contactsUS != nil {
		return contactsUS[0]
	}
	return math.NaN()
}

// EarliestContactUS is ContactUS by whichever picker puts it first.
func (m *Map) EarliestContactUS(picks Picks, at panel.Point) float64 {
	if contactsUS := m.contactsUS(picks, at); contactsUS != nil {
		return slices.Min(contactsUS)
	}
	return math.NaN()
}

func (m *Map) contactsUS(picks Picks, at panel.Point) (contactsUS []float64) {
	for _, term := range m.Terms {
		if mm := robustMean(m.excessMM(picks, term, at)); !math.IsNaN(mm) {
			contactsUS = append(contactsUS, mm*term.SlownessUSPerMM)
		}
	}
	return contactsUS
}

// excessMM returns each sensor's arrival less its path from a point.
func (m *Map) excessMM(picks Picks, term Term, at panel.Point) []float64 {
	excess := make([]float64, len(m.Data.Sensors))
	for j, us := range picks[term.Picker] {
		lengthMM, _ := m.Data.Path(at, j)
		excess[j] = us/term.SlownessUSPerMM - lengthMM
	}
	return excess
}

// CrossingS returns the mean time from the references' places to the sensors.
func (m *Map) CrossingS() float64 {
	var sumMM float64
	for _, place := range m.Data.Places {
		for _, sensor := range m.Data.Sensors {
			sumMM += place.At.DistanceMM(sensor)
		}
	}
	return sumMM / float64(len(m.Data.Places)*len(m.Data.Sensors)) * m.Terms[0].SlownessUSPerMM / 1e6
}

// Uses reports whether the map reads a picker's row of Picks.
func (m *Map) Uses(picker int) bool {
	return slices.ContainsFunc(m.Terms, func(t Term) bool { return t.Picker == picker })
}
