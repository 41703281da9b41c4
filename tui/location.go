package tui

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/internal/plain"
	"panelwatch/tui/grid"
)

// zoom is how closely the map looks at the selected impact.
type zoom int

const (
	wholePlate zoom = iota
	bothEllipses
	answerOnly
)

// earlierHits is how many past hits the map shows, besides all that await inspection.
const earlierHits = 20

func (z zoom) window(hit *impact.Impact) *window {
	if z == wholePlate || hit == nil || hit.Position == nil {
		return nil
	}
	estimates := []panel.Estimate{*hit.Position}
	if z == bothEllipses && hit.BIMA != nil {
		estimates = append(estimates, hit.BIMA.Estimate)
	}
	return around(estimates...)
}

// drawMap shows where the selected impact landed, among the sensors and earlier hits.
func drawMap(a grid.Area, v *view) {
	title, zoomed := fmt.Sprintf("Plate %g×%g mm", v.Panel.WidthMM, v.Panel.HeightMM), v.zoom.window(v.hit)
	note := joined(", ", v.Panel.Name, v.Panel.Face)
	if room := a.W - grid.Width(title) - 6; grid.Width(note) > room {
		note = ansi.Truncate(plain.Line(v.Panel.Name), room, "…")
	}
	if zoomed != nil {
		title, note = "Plate, zoomed", "z for more"
	}
	inside := pane(a, title, note)
	if inside.H >= 14 {
		var legend grid.Area
		inside, legend = inside.SplitY(inside.H - 1)
		items, width := fitItems(legend.W+2, [][]span{
			{{"✕", v.hitInk()}, {" impact", inkFaint}},
			{{"+", inkBIMA}, {" BIMA", inkFaint}},
			{{"⠒", v.hitInk()}, {" 90% ellipse", inkFaint}},
			{{"○", inkFaint}, {"△", inkWarning}, {"▲", inkDanger}, {" earlier", inkFaint}},
			{{"· reference", inkFaint}},
		})
		drawItems(legend, (legend.W+2-width)/2, 0, items...)
	}
	drawHits(drawPlate(inside, v.Panel, zoomed), v, zoomed == nil)
}

// drawCloseUp always shows the ellipses, which on the whole plate may be smaller than a cell.
func drawCloseUp(a grid.Area, v *view) {
	inside := pane(a, "Close-up", "mm")
	if zoomed := bothEllipses.window(v.hit); zoomed != nil {
		drawHits(drawPlate(inside, v.Panel, zoomed), v, false)
	}
}

func (v *view) hitInk() grid.Ink {
	if v.hit == nil {
		return inkStrong
	}
	return classLook(v.hit.Class).ink
}

func drawHits(m plateMap, v *view, crosshair bool) {
	hit := v.hit
	m.references(v.Calibration.Places)
	for _, earlier := range v.Impacts[max(len(v.Impacts)-earlierHits, 0):] {
		if earlier.Position != nil {
			m.mark(earlier.Position.Point, classLook(earlier.Class).symbol, inkFaint)
		}
	}
	if hit != nil && hit.Position != nil {
		if crosshair {
			m.crosshair(hit.Position.Point, v.hitInk())
		}
		if hit.BIMA != nil {
			m.ellipse(hit.BIMA.Estimate, inkBIMA)
		}
		m.ellipse(*hit.Position, v.hitInk())
	}
	m.sensors(v.sensorInk)
	for _, waiting := range slices.Backward(v.Alarms.ToInspect) { // the worst last, on top
		if l := classLook(waiting.Class); waiting.Position != nil {
			m.mark(waiting.Position.Point, l.symbol, l.ink)
		}
	}
	if hit != nil && hit.BIMA != nil {
		m.mark(hit.BIMA.Point, '+', inkBIMA)
	}
	if hit != nil && hit.Position != nil {
		m.pin(hit.Position.Point, '✕', classLook(hit.Class).fill)
	}
}

// sensorInk marks a sensor that is at fault.
func (v *view) sensorInk(sensor int) grid.Ink {
	return inkIf(sensor < len(v.Sensors) && v.Sensors[sensor].Fault != "", inkWarning, inkSignal)
}
