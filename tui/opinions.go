package tui

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"panelwatch/engine/impact"
	"panelwatch/tui/grid"
)

// drawWeights shows how BIMA weighed each kernel for the selected impact.
func drawWeights(a grid.Area, v *view) {
	inside := pane(a, "Kernel weights", "")
	switch {
	case v.hit == nil:
	case v.hit.BIMA == nil && v.hit.Has(impact.Uncalibrated):
		placeholder(inside, string(impact.Uncalibrated))
	case v.hit.BIMA == nil:
		placeholder(inside, "no BIMA estimate")
	default:
		weights := v.hit.BIMA.Weights
		kernels := slices.Sorted(maps.Keys(weights))
		slices.SortStableFunc(kernels, func(a, b string) int { return len(a) - len(b) }) // the paper's order
		for y, kernel := range kernels {
			drawShare(inside.Row(y), span{fmt.Sprintf("%-4s", strings.ToUpper(kernel)), inkText}, weights[kernel], inkBIMA)
		}
	}
}

// drawNetwork shows the network's own answer. It takes a class's colour only
// where the product agrees, so that an overruled Safe never looks reassuring.
func drawNetwork(a grid.Area, v *view) {
	if v.hit == nil || v.hit.Classifier == nil {
		inside := pane(a, "Energy class", "")
		switch {
		case !v.Calibration.Energy && v.Format.Channels > 0:
			placeholder(inside, v.whyUnclassed())
		case v.hit != nil:
			placeholder(inside, "from the energy alone")
		}
		return
	}
	network := v.hit.Classifier
	title, note := capitalised(network.Name), "its own answer"
	if len(title) <= 3 {
		title = strings.ToUpper(title)
	}
	switch {
	case network.Class != v.hit.Class:
		note = "overruled"
	case network.Unfamiliar:
		note = "unfamiliar"
	}
	inside := pane(a, title, note)
	for y, class := range impact.Graded {
		ink := inkIf(class == v.hit.Class, classLook(class).ink, inkFaint)
		drawShare(inside.Row(y), span{fmt.Sprintf("%-7s", class), inkIf(class == network.Class, inkText, inkFaint)}, network.Probabilities[class], ink)
	}
}

// drawShare draws a label, a meter from 0 to 1 and its value.
func drawShare(a grid.Area, label span, share float64, ink grid.Ink) {
	from := drawSpans(a, 0, 0, label) + 1
	to := a.TextRight(0, fmt.Sprintf("%.2f", share), label.ink) - 1
	drawMeter(a.Sub(from, 0, to-from, 1), share, ink)
}
