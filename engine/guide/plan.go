package guide

import (
	"fmt"
	"math"
	"slices"

	"panelwatch/engine/panel"
)

// UsablePlaces is how many places give a usable panel.
const UsablePlaces = 9

// MaxGridSide is the most columns or rows that a grid may have.
const MaxGridSide = 25

// Grid is where to tap. Zero fields take defaults that suit the panel.
type Grid struct {
	Columns, Rows int
	From, To      panel.Point // opposite corners
}

// Places returns the grid's places in the order to tap them: first nine that
// span it, round the edge and then the middle, and then always the place
// furthest from those before, so that it is sound to stop at any time.
func (g Grid) Places(p *panel.Panel) ([]panel.Point, error) {
	chosenArea := g.From != g.To
	g = g.withDefaults(p)
	switch {
	case min(g.Columns, g.Rows) < 3 || max(g.Columns, g.Rows) > MaxGridSide:
		return nil, fmt.Errorf("the grid is %d×%d; give 3 to %d places a side", g.Columns, g.Rows, MaxGridSide)
	case !p.Contains(g.From) || !p.Contains(g.To):
		return nil, fmt.Errorf("the area reaches off the %g×%g mm plate; give two opposite corners on it", p.WidthMM, p.HeightMM)
	case math.Abs(g.To.XMM-g.From.XMM) < float64(g.Columns-1) || math.Abs(g.To.YMM-g.From.YMM) < float64(g.Rows-1):
		return nil, fmt.Errorf("the area is too small for %d×%d places a millimetre apart; widen it, or use fewer", g.Columns, g.Rows)
	}
	at := func(column, row int) panel.Point {
		place := panel.Point{
			XMM: g.From.XMM + (g.To.XMM-g.From.XMM)*float64(column)/float64(g.Columns-1),
			YMM: g.From.YMM + (g.To.YMM-g.From.YMM)*float64(row)/float64(g.Rows-1),
		}
		if !chosenArea {
			place = clearOfSensors(p, place)
		}
		return panel.Point{XMM: math.Round(place.XMM), YMM: math.Round(place.YMM)}
	}

	var places, rest []panel.Point
	for _, half := range [UsablePlaces][2]int{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}, {1, 1}} {
		places = append(places, at(half[0]*(g.Columns-1)/2, half[1]*(g.Rows-1)/2))
	}
	for i := range g.Columns * g.Rows {
		rest = append(rest, at(i%g.Columns, i/g.Columns))
	}
	gapsMM := slices.Repeat([]float64{math.Inf(1)}, len(rest))
	for i := 0; ; i++ {
		for j, place := range rest {
			gapsMM[j] = min(gapsMM[j], place.DistanceMM(places[i]))
		}
		if i < len(places)-1 {
			continue
		}
		widest := slices.Max(gapsMM)
		if widest == 0 {
			return places, nil
		}
		places = append(places, rest[slices.Index(gapsMM, widest)])
	}
}

// withDefaults covers the middle of the sensors' spread with near-square cells.
// References close to a sensor say little about the rest of the plate.
func (g Grid) withDefaults(p *panel.Panel) Grid {
	if g.From == g.To {
		var xs, ys []float64
		for _, sensor := range p.Sensors {
			xs, ys = append(xs, sensor.XMM), append(ys, sensor.YMM)
		}
		g.From.XMM, g.To.XMM = middleOf(xs, p.WidthMM)
		g.From.YMM, g.To.YMM = middleOf(ys, p.HeightMM)
	}
	if g.Columns == 0 && g.Rows == 0 {
		const oblong = 1.3
		g.Columns, g.Rows = 5, 5
		if aspect := math.Abs((g.To.XMM - g.From.XMM) / (g.To.YMM - g.From.YMM)); aspect > oblong {
			g.Columns = 7
		} else if aspect < 1/oblong {
			g.Rows = 7
		}
	}
	return g
}

// middleOf returns the middle two thirds of some coordinates' range, or a third of the side if that is more.
func middleOf(coordinates []float64, sideMM float64) (fromMM, toMM float64) {
	low, high := slices.Min(coordinates), slices.Max(coordinates)
	reach := max((high-low)/3, sideMM/6)
	centre := min(max((low+high)/2, 1.5*reach), sideMM-1.5*reach)
	return centre - reach, centre + reach
}

// clearOfSensors moves a place off any sensor, which a tap would clip and might crack.
func clearOfSensors(p *panel.Panel, place panel.Point) panel.Point {
	clearMM := min(20, min(p.WidthMM, p.HeightMM)/12)
	inwards := math.Atan2(p.HeightMM/2-place.YMM, p.WidthMM/2-place.XMM)
	for _, sensor := range p.Sensors {
		if place.DistanceMM(sensor.At()) < clearMM {
			return panel.Point{XMM: sensor.XMM + clearMM*math.Cos(inwards), YMM: sensor.YMM + clearMM*math.Sin(inwards)}
		}
	}
	return place
}
