package energy_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"panelwatch/engine/detect"
	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
	"panelwatch/engine/wave"
	"panelwatch/sources/plate"
)

var survey = flag.Bool("survey", false, "measure the whole product on many simulated panels; takes about a minute")

// site is a rig and how it was calibrated.
type site struct {
	name          string
	config        plate.Config
	columns, rows int
	spread        float64 // of the grid, against the middle half of the plate
	drops         []plate.Hit
}

var sites = []site{
	{"300×200, 6 sensors", plate.Config{RateHz: 100e3}, 5, 4, 1, plate.Graded()},
	{"600×450, 12 sensors, anisotropic", plate.Config{Panel: plate.Layout(600, 450, 12), ThicknessMM: 3, Anisotropy: 2.5, RateHz: 48e3}, 5, 4, 1, plate.Graded()},
	{"400×400, 4 sensors, 9 places", plate.Config{Panel: plate.Layout(400, 400, 4), ThicknessMM: 6, RateHz: 96e3}, 3, 3, 1, plate.Graded()},
	{"250×250, 8 sensors, thin", plate.Config{Panel: plate.Layout(250, 250, 8), ThicknessMM: 2.5, Anisotropy: 0.5, RateHz: 48e3}, 5, 5, 1, plate.Graded()},
	{"450×280, 9 drops of one energy, beside the sensors", plate.Config{Panel: plate.Layout(450, 280, 8), ThicknessMM: 5, RateHz: 96e3}, 3, 3, 1.25, []plate.Hit{{HeightMM: 50}}},
}

// oddSites were calibrated with other impactors, so their figures are not pooled with the rest.
var oddSites = []site{
	{"300×200, 2 kg references", plate.Config{RateHz: 48e3}, 4, 4, 1, []plate.Hit{{MassKG: 2, HeightMM: 5}}},
	{"300×200, rubber references", plate.Config{RateHz: 48e3}, 4, 4, 1, []plate.Hit{{Tip: plate.Soft}}},
}

// trial is a kind of hit, and what is amiss with the rig when it lands.
type trial struct {
	name   string
	hit    plate.Hit
	amiss  func(*plate.Config)
	spread float64 // of its places, as for a grid; 0 means 1
	joules float64 // the middle of its energies; 0 means 0.08
}

var trials = []trial{
	{name: "steel, 100 g"},
	{name: "45°", hit: plate.Hit{AngleDeg: 45}},
	{name: "40 °C warmer", hit: plate.Hit{WarmerC: 40}},
	{name: "40 °C colder", hit: plate.Hit{WarmerC: -40}},
	{name: "another sample rate", amiss: func(c *plate.Config) { c.RateHz = 148e3 - c.RateHz }},
	{name: "a dead sensor", amiss: func(c *plate.Config) { c.Dead = []int{1} }},
	{name: "vibration", amiss: func(c *plate.Config) { c.VibrationVolts, c.HumVolts = 0.05, 0.02 }},
	{name: "off the grid", spread: 1.8},
	{name: "20 g", hit: plate.Hit{MassKG: 0.02}},
	{name: "300 g", hit: plate.Hit{MassKG: 0.3}},
	{name: "3 kg", hit: plate.Hit{MassKG: 3}},
	{name: "nylon", hit: plate.Hit{Tip: plate.Nylon}},
	{name: "rubber", hit: plate.Hit{Tip: plate.Soft}},
	{name: "rubber, 1 kg", hit: plate.Hit{Tip: plate.Soft, MassKG: 1}},
	{name: "rubber, 30 g", hit: plate.Hit{Tip: plate.Soft, MassKG: 0.03}},
	{name: "rubber, 20 kg", hit: plate.Hit{Tip: plate.Soft, MassKG: 20}, joules: 0.2},
	{name: "10× the hardest", joules: 2},
	{name: "clipped", joules: 30},
}

func spreadOut(p *panel.Panel, places []panel.Point, by float64) []panel.Point {
	for i, at := range places {
		places[i] = panel.Point{XMM: p.WidthMM/2 + by*(at.XMM-p.WidthMM/2), YMM: p.HeightMM/2 + by*(at.YMM-p.HeightMM/2)}
	}
	return places
}

func (s site) rig(amiss func(*plate.Config)) *plate.Plate {
	c := s.config
	c.ScatterMM, c.PeakVolts = 1, 1.5
	if amiss != nil {
		amiss(&c)
	}
	return plate.New(c)
}

func (s site) train(t *testing.T) *model.Model {
	rig := s.rig(nil)
	p := *rig.Panel
	p.Limits = panel.Limits{WarningJ: 0.07, DangerJ: 0.14}
	drops := plate.Campaign(spreadOut(&p, plate.Grid(&p, s.columns, s.rows), s.spread), 1, s.drops...)
	recordings := parallel.Map(t.Context(), drops, rig.Record)
	trigger := detect.Learn(&p, recordings)
	var references []impact.Reference
	for i, r := range recordings {
		references = append(references, impact.Reference{Label: drops[i].Label(), Capture: detect.Strongest(detect.Captures(&p, trigger, r))})
	}
	m, _, err := model.Train(t.Context(), &p, trigger, references, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// hits returns the trial at random places, with energies from a third to three times its middle.
func (tr trial) hits(p *panel.Panel, count int) []plate.Hit {
	hits := plate.Campaign(spreadOut(p, plate.Anywhere(p, count, uint64(len(tr.name))), max(tr.spread, 1)), 1, tr.hit)
	for i := range hits {
		joules := max(tr.joules, 0.08) * math.Pow(3, 2*float64(i)/float64(count-1)-1)
		hits[i].HeightMM = 100 * joules / hits[i].Label().NormalJ()
	}
	return hits
}

// tally is how a trial came out.
type tally struct {
	hits, missed, held, under, wronglySafe, unknown int
	ratios, highs, contacts, peaks                  []float64 // estimate over truth
}

func (y *tally) add(rig *plate.Plate, hit plate.Hit, got *impact.Impact, limitJ float64) {
	y.hits++
	switch {
	case got == nil:
		y.missed++
		return
	case got.Energy == nil:
		y.unknown++
		return
	}
	count := func(n *int, is bool) {
		if is {
			*n++
		}
	}
	e, joules, force := got.Energy, hit.Label().NormalJ(), rig.Force(hit)
	count(&y.held, e.LowJ <= joules && (joules <= e.HighJ || e.AtLeast))
	count(&y.under, joules > e.HighJ && !e.AtLeast)
	count(&y.wronglySafe, got.Class == impact.Safe && joules >= limitJ)
	count(&y.unknown, got.Class == impact.Unknown)
	y.ratios, y.highs = append(y.ratios, e.NormalJ/joules), append(y.highs, e.HighJ/e.NormalJ)
	y.contacts, y.peaks = append(y.contacts, *e.ContactMS/force.ContactMS()), append(y.peaks, *e.PeakForceN/force.PeakN())
}

func (y *tally) String() string {
	spread := func(x []float64) string {
		return fmt.Sprintf("%.2f (%.2f–%.2f)", dsp.Median(x), dsp.Quantile(x, 0.05), dsp.Quantile(x, 0.95))
	}
	return fmt.Sprintf("n %d, joules %s, high ×%.2f, held %d%%, under %d, wrongly safe %d, unknown %d, missed %d, contact %s, peak %s",
		y.hits, spread(y.ratios), dsp.Median(y.highs), 100*y.held/max(len(y.ratios), 1), y.under, y.wronglySafe, y.unknown, y.missed, spread(y.contacts), spread(y.peaks))
}

// TestSurvey gives the figures in docs/method.md, through the trigger, the locator and the network.
func TestSurvey(t *testing.T) {
	if !*survey {
		t.Skip("run with -survey")
	}
	const count = 20
	byTrial := make([]tally, len(trials))
	for place, s := range slices.Concat(sites, oddSites) {
		pooled := byTrial
		if place >= len(sites) {
			pooled = make([]tally, len(trials))
		}
		m, bySite := s.train(t), &tally{}
		for n, tr := range trials {
			rig := s.rig(tr.amiss)
			hits := tr.hits(m.Panel, count)
			var here tally
			for i, got := range parallel.Map(t.Context(), hits, func(h plate.Hit) *impact.Impact {
				return analyze(m, rig.Record(h))
			}) {
				for _, y := range []*tally{&pooled[n], bySite, &here} {
					y.add(rig, hits[i], got, m.Panel.Limits.WarningJ)
				}
				if got != nil && tr.joules > 1 && got.Class != impact.Danger {
					t.Errorf("%s: %.1f J was called %s", s.name, hits[i].Label().NormalJ(), got.Class)
				}
			}
			// A soft tip hides its mass, so a light one reads as a slower hit by a heavier one.
			if here.wronglySafe > 0 && tr.name != "rubber, 30 g" {
				t.Errorf("%s, %s: a harder hit was called safe: %v", s.name, tr.name, &here)
			}
		}
		t.Logf("%s: %v", s.name, bySite)
	}
	for n, tr := range trials {
		t.Logf("%-20s %v", tr.name, &byTrial[n])
	}
}

func analyze(m *model.Model, r wave.Recording) *impact.Impact {
	if c := detect.Strongest(detect.Captures(m.Panel, m.Trigger, r)); c != nil {
		return m.Analyze(c)
	}
	return nil
}
