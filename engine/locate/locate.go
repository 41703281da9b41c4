// Package locate says where a hit landed, and how sure that is.
package locate

import (
	"context"
	"errors"
	"math"

	"panelwatch/engine/arrival"
	"panelwatch/engine/dsp"
	"panelwatch/engine/gp"
	"panelwatch/engine/impact"
	"panelwatch/engine/locate/bima"
	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Locator places hits on one panel. It is safe for concurrent use.
type Locator struct {
	Panel  *panel.Panel
	BandHz float64
	Places []panel.Point
	Paper  *bima.Model
}

// Fix is all that the locator makes of a hit.
type Fix struct {
	Position  *panel.Estimate // nil if the hit cannot be located
	Method    string
	Paper     *gp.Prediction
	ArrivalUS []float64 // by the paper's picker, from the start of the capture; NaN where there is none
	LeftOut   []impact.LeftOut
	Swapped   []int // two sensors whose leads seem exchanged
	Outside   bool  // beyond the references' grid
}

// Report is what training found out about the references.
type Report struct {
	MeanErrorMM float64
}

// Uncalibrated returns a locator that knows only where the sensors are.
func Uncalibrated(p *panel.Panel) *Locator { return &Locator{Panel: p} }

// Train learns a panel from its references.
func Train(_ context.Context, p *panel.Panel, references []impact.Reference, _ func(done, total int)) (*Locator, *Report, error) {
	if len(references) == 0 {
		return nil, nil, errors.New("there are no references")
	}
	l := Uncalibrated(p)
	var bands []float64
	for _, r := range references {
		if r.Capture != nil {
			bands = append(bands, arrival.DominantHz(r.Capture, p))
		}
	}
	l.BandHz = dsp.Median(bands)
	var rows [][]float64
	var at []panel.Point
	seen := map[panel.Point]bool{}
	for _, r := range references {
		rows, at = append(rows, l.Arrivals(r)), append(at, r.At)
		if !seen[r.At] {
			seen[r.At], l.Places = true, append(l.Places, r.At)
		}
	}
	var err error
	l.Paper, err = bima.Fit(rows, at, bima.Options{})
	return l, &Report{}, err
}

// Arrivals returns a reference's arrivals as the paper's method takes them.
func (l *Locator) Arrivals(r impact.Reference) []float64 {
	if r.Capture == nil {
		return r.ArrivalUS
	}
	return arrival.Prepare(r.Capture, l.Panel, l.BandHz).Pick(arrival.Pickers[0])
}

// Locate places a captured hit.
func (l *Locator) Locate(c *wave.Capture) Fix {
	bandHz := l.BandHz
	if !(bandHz > 0) {
		bandHz = arrival.DominantHz(c, l.Panel)
	}
	s := arrival.Prepare(c, l.Panel, bandHz)
	fix := l.LocateArrivals(s.Pick(arrival.Pickers[0]))
	fix.LeftOut = s.LeftOut
	return fix
}

// LocateArrivals places a hit known only by its arrival times.
func (l *Locator) LocateArrivals(arrivalUS []float64) Fix {
	fix := Fix{ArrivalUS: arrivalUS, LeftOut: make([]impact.LeftOut, len(arrivalUS))}
	if l.Paper != nil {
		fix.Paper = l.Paper.Predict(arrivalUS)
	}
	if fix.Paper != nil && !math.IsNaN(fix.Paper.BIMA.Mean[0]) {
		fix.Position, fix.Method = new(panel.EstimateOf(fix.Paper.BIMA)), "bima"
	}
	return fix
}
