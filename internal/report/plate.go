package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
	"panelwatch/internal/journal"
	"panelwatch/internal/words"
)

// The map's units are about a pixel.
const (
	mapWidth, mapHeight = 640, 520 // the most that the plate takes
	mapMargin           = 40
	// markSize is the square within which hits share one mark, that of the worst.
	markSize    = 7
	maxLabelled = 40
)

// xy is a point of a figure, with y downwards.
type xy struct{ X, Y float64 }

type mark struct {
	xy
	Class   impact.Class
	Label   string
	LabelAt xy

	RX, RY, AngleDeg float64 // of its ellipse or ring
}

// plateMap is the plate, in its true proportions.
type plateMap struct {
	Size, Corner, Plate xy // of the figure, and of the plate within it
	XTicks, YTicks      []mark
	References, Sensors []mark
	Hits, Waiting       []mark
	Repeats             []mark
	NotLocated          int

	panel  *panel.Panel
	perMM  float64
	cells  map[[2]int]mark
	labels []box // where text or a mark stands already
}

type box struct{ left, right, baseline float64 }

func tenths(v float64) float64 { return math.Round(10*v) / 10 }

func newPlateMap(p *panel.Panel, references []panel.Point) *plateMap {
	m := &plateMap{panel: p, perMM: min(mapWidth/p.WidthMM, mapHeight/p.HeightMM), cells: map[[2]int]mark{}}
	m.Plate = xy{tenths(p.WidthMM * m.perMM), tenths(p.HeightMM * m.perMM)}
	m.Size, m.Corner = xy{mapWidth + 2*mapMargin, m.Plate.Y + 1.5*mapMargin}, xy{tenths(mapMargin + (mapWidth-m.Plate.X)/2), mapMargin / 2}
	stepMM := words.RoundStep(45 / m.perMM)
	for mm := 0.0; mm <= max(p.WidthMM, p.HeightMM); mm += stepMM {
		tick := mark{xy: m.at(panel.Point{XMM: mm, YMM: mm}), Label: strconv.FormatFloat(mm, 'g', 6, 64)}
		if mm <= p.WidthMM {
			m.XTicks = append(m.XTicks, tick)
		}
		if mm <= p.HeightMM {
			m.YTicks = append(m.YTicks, tick)
		}
	}
	for _, place := range references {
		m.References = append(m.References, mark{xy: m.at(place)})
	}
	for _, sensor := range p.Sensors {
		m.Sensors = append(m.Sensors, m.labelled(mark{xy: m.at(sensor.At())}, sensor.Name, 6))
	}
	return m
}

// at places a point, at the edge if it lies beyond: no hit may fall off the page.
func (m *plateMap) at(p panel.Point) xy {
	p = m.panel.Nearest(p)
	return xy{tenths(m.Corner.X + p.XMM*m.perMM), tenths(m.Corner.Y + m.Plate.Y - p.YMM*m.perMM)}
}

// Bottom returns the y of the plate's lower edge.
func (m *plateMap) Bottom() float64 { return m.Corner.Y + m.Plate.Y }

// labelled puts text at the first free corner of a mark, or leaves it out.
func (m *plateMap) labelled(k mark, text string, gap float64) mark {
	const letter, line = 6.5, 10
	width := letter * float64(len([]rune(text)))
	for _, offset := range []xy{{gap, -gap}, {gap, gap + line - 2}, {-gap - width, -gap}, {-gap - width, gap + line - 2}} {
		b := box{k.X + offset.X, k.X + offset.X + width, k.Y + offset.Y}
		if !slices.ContainsFunc(m.labels, func(o box) bool {
			return b.left < o.right && o.left < b.right && math.Abs(b.baseline-o.baseline) < line
		}) {
			m.labels, k.Label, k.LabelAt = append(m.labels, b), text, xy{tenths(b.left), tenths(b.baseline)}
			break
		}
	}
	return k
}

func (m *plateMap) add(hit *impact.Impact) {
	if hit.Position == nil {
		m.NotLocated++
		return
	}
	k := mark{xy: m.at(hit.Position.Point), Class: hit.Class}
	cell := [2]int{int(k.X / markSize), int(k.Y / markSize)}
	if other, taken := m.cells[cell]; !taken || k.Class.Severity() >= other.Class.Severity() {
		m.cells[cell] = k
	}
}

// finish draws the hits that wait for an inspection, given worst first, over all the rest.
func (m *plateMap) finish(waiting []journal.Entry, repeats []*repeat) {
	m.Hits = slices.SortedFunc(maps.Values(m.cells), func(a, b mark) int {
		return cmp.Or(a.Class.Severity()-b.Class.Severity(), cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y))
	})
	for _, e := range waiting {
		if e.Position != nil { // half a number under a mark would read as another
			at := m.at(e.Position.Point)
			m.labels = append(m.labels, box{at.X - 4, at.X + 4, at.Y + 4})
		}
	}
	for _, place := range repeats {
		radius := max(tenths(place.RadiusMM*m.perMM), markSize)
		m.Repeats = append(m.Repeats, m.labelled(mark{xy: m.at(place.At), RX: radius}, place.Name, 0.75*radius))
	}
	for i, e := range waiting {
		if e.Position == nil {
			continue
		}
		majorMM, minorMM, angleRad := e.Position.Ellipse90()
		k := mark{xy: m.at(e.Position.Point), Class: e.Class, RX: tenths(majorMM * m.perMM), RY: tenths(minorMM * m.perMM), AngleDeg: math.Round(-angleRad * 180 / math.Pi)}
		if i < maxLabelled {
			k = m.labelled(k, strconv.FormatInt(e.ID, 10), 5)
		}
		m.Waiting = append(m.Waiting, k)
	}
	slices.Reverse(m.Waiting)
}
