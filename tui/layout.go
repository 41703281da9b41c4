package tui

import "panelwatch/tui/grid"

var panelScreen = screen{name: "Panel", draw: drawPanelScreen, list: impactList, hints: []*action{keyMove, keyZoom}}

// isTight reports whether panes must share their borders to fit.
func isTight(body grid.Area) bool { return body.W < 110 || body.H < 31 }

// drawConsole draws one whole frame.
func drawConsole(a grid.Area, v *view) {
	banner, rest := a.SplitY(bannerRows(a))
	drawBanner(banner, v)
	rest, status := rest.SplitY(rest.H - 1)
	drawStatus(status, v)
	body, tabs := rest.SplitY(rest.H - 1)
	if a.H < 30 { // the tabs sit in the bottom border
		body, tabs = rest, tabs.Inset(1, 0)
	}
	v.screen.draw(body, v)
	drawTabs(tabs, v)
	switch {
	case v.dialog != nil:
		v.dialog.draw(body)
	case v.help:
		drawHelp(body)
	}
}

func drawPanelScreen(a grid.Area, v *view) {
	switch {
	case a.W < 64 || a.H < 16:
		drawSmallPanel(a, v)
	case isTight(a):
		drawTightPanel(a, v)
	default:
		drawRoomyPanel(a, v)
	}
}

// drawSmallPanel keeps the answer, and the map if there is room.
func drawSmallPanel(a grid.Area, v *view) {
	var plate grid.Area
	switch {
	case a.H >= 16:
		a, plate = stack(a, answerRows+2, true)
	case a.W >= 64:
		plate, a = beside(a, a.W-42, true)
	}
	drawMap(plate, v)
	drawAnswer(a, v)
}

// drawTightPanel gives each sensor one row across the bottom: live, waveform and TDOA.
func drawTightPanel(a grid.Area, v *view) {
	const chartRows = 3
	sensorRows := min(len(v.Panel.Sensors), max(a.H-14, 3), a.H/2-2)
	top, strip := stack(a, a.H-sensorRows-1, true)
	if v.isSilent() && v.following() { // the cause and its remedy need the width
		drawLive(strip, v)
	} else {
		live, arrivals := beside(strip, a.W/4, true)
		drawLive(live, v)
		drawArrivals(arrivals, v, max(a.W/5, 18), true)
	}

	plate, side := beside(top, a.W-max(43, a.W*9/20)+1, true)
	drawMap(plate, v)
	answerHeight := min(max(side.H-chartRows-7, 4), answerRows+1)
	answer, side := stack(side, answerHeight+2, true)
	drawAnswer(answer, v)
	charts, impacts := stack(side, chartRows+2, true)
	drawOpinions(charts, v, true)
	drawImpacts(impacts, v)
}

// drawRoomyPanel puts places on the left and the selected impact's evidence on the right.
func drawRoomyPanel(a grid.Area, v *view) {
	const chartRows = 3
	sensors := len(v.Panel.Sensors)
	top, live := a.SplitY(a.H - liveRows(a, sensors) - 2)
	drawLive(live, v)

	left, right := top.SplitX(a.W - max(56, a.W*9/20))
	lowest := max(left.H/4, 7)
	plate, below := left.SplitY(max(min(plateRows(v.Panel, left.W-4)+3, left.H-lowest), left.H/2))
	drawMap(plate, v)
	if below.W >= 84 && below.H >= 10 {
		var closeUp grid.Area
		below, closeUp = below.SplitX(below.W - max(below.W*2/5, 34))
		drawCloseUp(closeUp, v)
	}
	drawImpacts(below, v)

	// The answer gives up its gauge only if that lets waveforms have the two rows that they need.
	spare := right.H - (answerRows + 2) - (chartRows + 2) - 2
	perSensor := max((spare-2)/sensors, min((spare+1)/sensors, 2), 1)
	arrivalHeight := min(perSensor*sensors, spare+1) + 2
	answer, right := right.SplitY(right.H - arrivalHeight - chartRows - 2)
	drawAnswer(answer, v)
	arrivals, charts := right.SplitY(arrivalHeight)
	drawArrivals(arrivals, v, max(arrivals.W/4, 17), false)
	drawOpinions(charts, v, false)
}

// drawArrivals puts waveforms and TDOAs side by side, a sensor a row.
func drawArrivals(a grid.Area, v *view, tdoaWidth int, tight bool) {
	waves, tdoa := beside(a, a.W-tdoaWidth, tight)
	rows := newSensorRows(v, a.H-2)
	rows.axisInBorder = !tight
	drawWaveforms(waves, v, rows)
	drawTDOA(tdoa, v, rows)
}

// drawOpinions shows the workings of the two papers' methods.
func drawOpinions(a grid.Area, v *view, tight bool) {
	weights, network := beside(a, max(a.W*2/5, 18), tight)
	drawWeights(weights, v)
	drawNetwork(network, v)
}

// withEvidence shows the selected impact beside or under a list, and returns the list's area.
func withEvidence(a grid.Area, v *view) grid.Area {
	var list, plate, answer grid.Area
	switch {
	case !isTight(a):
		list, a = a.SplitX(a.W - max(50, a.W*2/5))
		answer, plate = a.SplitY(answerRows + 4)
	case a.W >= 64 && a.H >= 20:
		list, a = stack(a, a.H-12, true)
		plate, answer = beside(a, a.W-42, true)
	default:
		return a
	}
	drawMap(plate, v)
	drawAnswer(answer, v)
	return list
}
