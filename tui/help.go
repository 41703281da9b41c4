package tui

import "panelwatch/tui/grid"

// drawHelp lists the keymap in two columns, and what the map's marks mean.
func drawHelp(a grid.Area) {
	const columnWidth, keyWidth = 37, 8
	inside := overlay(a, 2*columnWidth, 20, "Help: any key closes it")
	var rows [2]int
	for i, group := range keyGroups {
		side := 2 * i / len(keyGroups)
		column, y := inside.Sub(side*(columnWidth-1), 0, columnWidth+1, inside.H), rows[side]
		column.Text(0, y, group.title, inkStrong)
		for _, h := range group.handlers {
			y++
			column.Text(0, y, h.Help().Key, inkKey)
			column.Text(keyWidth, y, h.about, inkText)
		}
		rows[side] = y + 2
	}
	y := max(rows[0], rows[1])
	inside.Text(0, y, "Map", inkStrong)
	drawItems(inside, 0, y+1,
		[]span{{"✕", inkStrong}, {" the answer", inkText}}, []span{{"+", inkBIMA}, {" BIMA's estimate", inkText}},
		[]span{{"◆", inkSignal}, {" sensor", inkText}}, []span{{"·", inkFaint}, {" reference", inkText}})
	drawItems(inside, 0, y+2,
		[]span{{"○ safe", inkSafe}}, []span{{"? inspect", inkUnknown}}, []span{{"△ warning", inkWarning}}, []span{{"▲ danger", inkDanger}},
		[]span{{"(in colour until inspected)", inkFaint}})
	inside.Text(0, y+3, "9 hits in 10 lie inside the ellipse; ± is its long half-axis in mm.", inkText)
	inside.Text(0, y+4, "panelwatch directs inspection. It does not replace it.", inkFaint)
}
