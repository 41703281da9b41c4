package travel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"panelwatch/engine/arrival"
	"panelwatch/engine/dsp"
	"panelwatch/engine/panel"
)

// slip is a mistake that runs through a whole campaign, and the campaign with it put right.
type slip struct {
	cause    string
	sensors  []panel.Point
	examples []Example
}

// findSlip returns an error if straight paths explain the examples far better
// once one usual mistake is undone. The field would otherwise learn the mistake,
// and the model would agree with its labels but not with the panel.
func findSlip(p *panel.Panel, sensors []panel.Point, examples []Example) error {
	const (
		sample, leastPlaces = 40, 5 // fewer places can fit a wrong reading by chance
		suspect, clearly    = 0.15, 3.0
	)
	given := slip{sensors: sensors, examples: dsp.Sample(examples, sample)}
	if len(panel.Places(given.examples, func(e Example) panel.Point { return e.At })) < leastPlaces {
		return nil
	}
	least := given.unexplained()
	if least < suspect {
		return nil
	}
	var found error
	least /= clearly
	for _, s := range slices.Concat(given.ofPositions(p), given.ofLeads(p), given.ofColumns(p)) {
		if share := s.unexplained(); share < least {
			found, least = errors.New(s.cause), share
		}
	}
	return found
}

// unexplained returns the share of the time differences that straight paths leave, for the best picker.
func (s slip) unexplained() float64 {
	least := 1.0
	for picker := range s.examples[0].Picks {
		fit, ok := fitStraight(s.sensors, s.examples, picker)
		if !ok {
			continue
		}
		var spreadsUS []float64
		for _, e := range s.examples {
			middle := dsp.Median(e.Picks[picker])
			for _, us := range e.Picks[picker] {
				spreadsUS = append(spreadsUS, math.Abs(us-middle))
			}
		}
		least = min(least, fit.errorMM*fit.slownessUSPerMM/dsp.Quantile(spreadsUS, 0.75))
	}
	return least
}

// ofPositions returns the slips in units and origin that leave everything on the panel.
func (s slip) ofPositions(p *panel.Panel) (slips []slip) {
	type move = func(panel.Point) panel.Point
	scale := func(x, y, plusX, plusY float64) move {
		return func(at panel.Point) panel.Point { return panel.Point{XMM: x*at.XMM + plusX, YMM: y*at.YMM + plusY} }
	}
	same := scale(1, 1, 0, 0)
	add := func(cause string, sensor, label move) {
		meant := slip{cause, slices.Clone(s.sensors), slices.Clone(s.examples)}
		fits := true
		for j, at := range s.sensors {
			meant.sensors[j] = sensor(at)
			fits = fits && p.Contains(sensor(at))
		}
		for i, e := range s.examples {
			meant.examples[i].At = label(e.At)
			fits = fits && p.Contains(label(e.At))
		}
		if fits {
			slips = append(slips, meant)
		}
	}
	for _, unit := range []struct {
		name string
		mm   float64
	}{{"centimetres", 10}, {"inches", 25.4}, {"metres", 1000}} {
		toMM := scale(unit.mm, unit.mm, 0, 0)
		add("the references' positions seem to be in "+unit.name+"; give x_mm and y_mm in millimetres", same, toMM)
		add("the sensors' positions in panel.toml seem to be in "+unit.name+"; give them in millimetres", toMM, same)
	}
	const mirrored = "the references are heard %s from their labels; measure them and the sensors in panel.toml from the lower left corner of the same face, and check the order of the channels"
	add(fmt.Sprintf(mirrored, "mirrored left to right"), same, scale(-1, 1, p.WidthMM, 0))
	add(fmt.Sprintf(mirrored, "mirrored top to bottom"), same, scale(1, -1, 0, p.HeightMM))
	add(fmt.Sprintf(mirrored, "half a turn"), same, scale(-1, -1, p.WidthMM, p.HeightMM))
	add("the references' x and y seem to be exchanged; x runs along the panel's width, in the manifest and in panel.toml", same,
		func(at panel.Point) panel.Point { return panel.Point{XMM: at.YMM, YMM: at.XMM} })
	return slips
}

// ofLeads returns the slips of two exchanged leads.
func (s slip) ofLeads(p *panel.Panel) (slips []slip) {
	const many = 12 // among more sensors, the fit passes over two that are wrong
	if len(p.Sensors) > many {
		return nil
	}
	for j, sensor := range p.Sensors {
		for k, other := range p.Sensors[:j] {
			cause := fmt.Sprintf("%s and %s seem to be exchanged in every reference; check their positions and channels in panel.toml", other.Name, sensor.Name)
			slips = append(slips, slip{cause, arrival.Exchange(s.sensors, j, k), s.examples})
		}
	}
	return slips
}

// ofColumns returns the slips of a table that fills a dead sensor's column with one number.
func (s slip) ofColumns(p *panel.Panel) (slips []slip) {
	for j, us := range s.examples[0].Picks[0] {
		if slices.ContainsFunc(s.examples, func(e Example) bool { return e.Picks[0][j] != us }) {
			continue
		}
		meant := slip{cause: fmt.Sprintf("%s arrives at %g µs in every row; leave a cell empty where a sensor has no arrival", p.Sensors[j].Name, us), sensors: s.sensors}
		for _, e := range s.examples {
			row := slices.Clone(e.Picks[0])
			row[j] = math.NaN()
			meant.examples = append(meant.examples, Example{e.At, Picks{row}})
		}
		slips = append(slips, meant)
	}
	return slips
}
