package tui

import (
	"math"
	"strconv"

	"github.com/NimbleMarkets/ntcharts/canvas/runes"

	"panelwatch/engine/panel"
	"panelwatch/internal/words"
	"panelwatch/tui/grid"
)

// cellAspect is a character cell's height over its width.
const cellAspect = 2

// axisWidth is the room at the left of a map for the y axis's numbers.
const axisWidth = 4

// window is the part of the plate that a map must show.
type window struct {
	centre            panel.Point
	widthMM, heightMM float64
}

// around returns the window that holds the 90% ellipses, with a margin.
func around(estimates ...panel.Estimate) *window {
	left, right, bottom, top := math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, e := range estimates {
		dx, dy := math.Sqrt(panel.ChiSquared90*e.CovMM2[0][0]), math.Sqrt(panel.ChiSquared90*e.CovMM2[1][1])
		left, right = min(left, e.XMM-dx), max(right, e.XMM+dx)
		bottom, top = min(bottom, e.YMM-dy), max(top, e.YMM+dy)
	}
	const margin, leastMM = 1.2, 4
	if size := right - left + top - bottom; !(size >= 0 && size < 1e6) {
		return nil
	}
	centre := panel.Point{XMM: (left + right) / 2, YMM: (bottom + top) / 2}
	return &window{centre, max(margin*(right-left), leastMM), max(margin*(top-bottom), leastMM)}
}

// plateMap places millimetres on cells, in true proportions. Draw its layers
// from the least important to the most.
type plateMap struct {
	area        grid.Area // inside the axes, the frame included
	panel       *panel.Panel
	left, top   float64 // the middle of the top left cell, in mm
	mmPerColumn float64
}

// plateRows returns the height at which the whole plate and its axes fill a width.
func plateRows(p *panel.Panel, width int) int {
	return int(math.Ceil(float64(width-axisWidth-1)*p.HeightMM/p.WidthMM/cellAspect)) + 2
}

// drawPlate draws the plate's edge and millimetre axes, for all of it or, zoomed, for a window.
func drawPlate(a grid.Area, p *panel.Panel, zoom *window) plateMap {
	columns, rows := a.W-axisWidth-1, a.H-2 // between the middles of the frame's cells
	if columns < 2 || rows < 2 {
		return plateMap{panel: p, mmPerColumn: 1}
	}
	w := window{panel.Point{XMM: p.WidthMM / 2, YMM: p.HeightMM / 2}, p.WidthMM, p.HeightMM}
	if zoom != nil {
		w = *zoom
	}
	scale := max(w.widthMM/float64(columns), w.heightMM/float64(rows*cellAspect))
	if zoom == nil {
		columns = max(int(math.Round(p.WidthMM/scale)), 2)
		rows = max(int(math.Round(p.HeightMM/scale/cellAspect)), 2)
	}
	a = a.Sub((a.W-axisWidth-1-columns)/2, (a.H-2-rows)/2, a.W, rows+2)
	m := plateMap{
		area:        a.Sub(axisWidth, 0, columns+1, rows+1),
		panel:       p,
		left:        w.centre.XMM - scale*float64(columns)/2,
		top:         w.centre.YMM + scale*cellAspect*float64(rows)/2,
		mmPerColumn: scale,
	}
	if zoom == nil {
		outline(m.area, plateBorder, runes.ThinLineStyle, inkFaint)
	} else {
		m.drawCutEdges()
	}
	m.drawAxes(a)
	return m
}

// drawCutEdges draws two axis lines, and whichever of the plate's edges cross the window.
func (m plateMap) drawCutEdges() {
	left, bottom := m.cell(panel.Point{})
	right, top := m.cell(panel.Point{XMM: m.panel.WidthMM, YMM: m.panel.HeightMM})
	for _, x := range []int{left, right} {
		m.area.Sub(x, top, 1, bottom-top+1).Fill('│', inkText)
	}
	for _, y := range []int{top, bottom} {
		m.area.Sub(left, y, right-left+1, 1).Fill('─', inkText)
	}
	m.area.Sub(0, 0, 1, m.area.H).Fill('│', inkFaint)
	m.area.Row(m.area.H-1).Fill('─', inkFaint)
	m.area.Set(0, m.area.H-1, '└', inkFaint)
}

func (m plateMap) drawAxes(a grid.Area) {
	bottom, mmPerRow := m.area.H-1, m.mmPerColumn*cellAspect
	step := words.RoundStep(max(m.mmPerColumn*5.5, 1))
	label := func(mm float64) string { return strconv.Itoa(int(mm)) }
	for mm := math.Ceil((m.left-m.mmPerColumn/2)/step) * step; ; mm += step {
		x, _ := m.cell(panel.Point{XMM: mm})
		if x >= m.area.W {
			break
		}
		if x > 0 && x < m.area.W-1 {
			m.area.Set(x, bottom, '┬', inkFaint)
		}
		text := label(mm)
		a.Text(min(axisWidth+x-len(text)/2, a.W-len(text)), bottom+1, text, inkFaint)
	}
	for mm := math.Floor((m.top+mmPerRow/2)/step) * step; ; mm -= step {
		_, y := m.cell(panel.Point{YMM: mm})
		if y > bottom {
			break
		}
		if y > 0 && y < bottom {
			m.area.Set(0, y, '┤', inkFaint)
		}
		a.Sub(0, y, axisWidth, 1).TextRight(0, label(mm), inkFaint)
	}
}

// place returns a point's position in cells, from the top left corner of the area.
func (m plateMap) place(at panel.Point) (x, y float64) {
	return (at.XMM-m.left)/m.mmPerColumn + 0.5, (m.top-at.YMM)/(m.mmPerColumn*cellAspect) + 0.5
}

func (m plateMap) cell(at panel.Point) (x, y int) {
	fx, fy := m.place(at)
	return whole(fx), whole(fy)
}

// whole rounds down, and sends NaN and huge values far off any screen.
func whole(v float64) int {
	const far = 1 << 20
	if !(v > -far) {
		return -far
	}
	return int(math.Floor(min(v, far)))
}

// mark draws a symbol at a point, if that is in view.
func (m plateMap) mark(at panel.Point, symbol rune, ink grid.Ink) {
	x, y := m.cell(at)
	m.area.Set(x, y, symbol, ink)
}

// pin is mark for what must be seen: out of view, it is drawn at the nearest edge.
func (m plateMap) pin(at panel.Point, symbol rune, ink grid.Ink) {
	x, y := m.cell(at)
	m.area.Set(min(max(x, 0), m.area.W-1), min(max(y, 0), m.area.H-1), symbol, ink)
}

// crosshair leads the eye from the axes to a point.
func (m plateMap) crosshair(at panel.Point, ink grid.Ink) {
	x, y := m.cell(at)
	m.area.Set(x, 0, '▾', ink)
	m.area.Set(0, y, '▸', ink)
}

// references draws the places where the panel was calibrated.
func (m plateMap) references(places []panel.Point) {
	for _, at := range places {
		m.mark(at, '·', inkFaint)
	}
}

// sensors draws each sensor, and its name where there is room.
func (m plateMap) sensors(ink func(sensor int) grid.Ink) {
	for i, s := range m.panel.Sensors {
		m.mark(s.At(), '◆', ink(i))
	}
	for i, s := range m.panel.Sensors {
		x, y := m.cell(s.At())
		width := grid.Width(s.Name)
		// A name that touched two sensors could be either's.
		for _, side := range []struct{ from, beyond int }{{x + 1, x + 1 + width}, {x - width, x - width - 1}} {
			if m.area.At(x, y) != 0 && m.free(side.from, y, width) && m.area.At(side.beyond, y) != '◆' {
				m.area.Text(side.from, y, s.Name, ink(i))
				break
			}
		}
	}
}

func (m plateMap) free(x, y, width int) bool {
	for i := range width {
		if under := m.area.At(x+i, y); under != ' ' && under != '·' && under != '─' {
			return false
		}
	}
	return true
}

// ellipse draws the rotated 90% region, unless it would fit under its own mark.
func (m plateMap) ellipse(e panel.Estimate, ink grid.Ink) {
	major, minor, angle := e.Ellipse90()
	if !(major > m.mmPerColumn) || m.area.Empty() {
		return
	}
	sheet := newDots(m.area)
	sin, cos := math.Sincos(angle)
	steps := int(min(16*major/m.mmPerColumn, 2000)) // a step is under a dot long
	for i := range steps {
		s, c := math.Sincos(2 * math.Pi * float64(i) / float64(steps))
		along, across := major*c, minor*s
		x, y := m.place(panel.Point{XMM: e.XMM + along*cos - across*sin, YMM: e.YMM + along*sin + across*cos})
		sheet.set(whole(2*x), whole(4*y))
	}
	sheet.draw(ink)
}
