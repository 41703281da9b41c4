package tui

import (
	"fmt"

	"panelwatch/engine/impact"
	"panelwatch/tui/grid"
)

var inspectScreen = screen{
	name: "Inspect", draw: drawInspectScreen,
	hints: []*action{keyOutcome, keyOpen, keyMove, keyZoom},
	list: list{
		length: func(v *view) int { return len(v.Alarms.ToInspect) },
		row: func(v *view, index int) (int64, *impact.Impact) {
			hit := v.Alarms.ToInspect[index]
			return hit.ID, hit
		},
	},
	badge: func(v *view) span {
		if len(v.Alarms.ToInspect) == 0 {
			return span{}
		}
		return span{fmt.Sprint(v.Alarms.ToInspectCount), classLook(v.Alarms.ToInspect[0].Class).ink}
	},
}

// drawInspectScreen lists the impacts that have no outcome yet, and says how to find them.
func drawInspectScreen(a grid.Area, v *view) {
	listed, note := len(v.Alarms.ToInspect), "worst first"
	if v.Alarms.ToInspectCount > int64(listed) {
		note = fmt.Sprintf("the worst %d of %d", listed, v.Alarms.ToInspectCount)
	}
	inside := pane(withEvidence(a, v), "To inspect", note)
	if listed == 0 {
		placeholder(inside, "Nothing to inspect.")
		return
	}
	p := v.Panel
	if bearings := joined("; ", p.Aircraft, p.Part, p.Face, p.Origin); bearings != "" {
		_, inside = inside.SplitY(inside.Sub(0, 0, inside.W, 2).Paragraph(0, bearings, inkFaint))
	}
	drawImpactRows(inside, v)
}
