package tui

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/panel"
	"panelwatch/internal/words"
)

// Each dialog fixes what it acts on as it opens, so that an alarm or impact
// that arrives while someone types is never signed for unseen.

// acknowledge signs for the selected alarm on the alarms screen, else for the banner's.
func (c *console) acknowledge(string) tea.Cmd {
	index := c.foremost()
	if c.screen == &alarmsScreen {
		index = c.cursor.index
	}
	waiting := c.unacknowledged()
	if index >= len(waiting) {
		return c.refuse("Nothing to acknowledge")
	}
	return c.askToAcknowledge("Acknowledge", waiting[index:index+1])
}

func (c *console) acknowledgeAll(string) tea.Cmd {
	waiting := c.unacknowledged()
	if len(waiting) == 0 {
		return c.refuse("Nothing to acknowledge")
	}
	return c.askToAcknowledge("Acknowledge "+words.Counted(len(waiting), "alarm"), waiting)
}

func (c *console) askToAcknowledge(title string, alarms []alarm.Alarm) tea.Cmd {
	const listed = 3
	command := engine.Command{Action: engine.Acknowledge}
	var text strings.Builder
	hits := false
	for i, a := range alarms {
		command.AlarmIDs = append(command.AlarmIDs, a.ID)
		command.ImpactID = max(command.ImpactID, a.LatestID)
		hits = hits || a.Kind == alarm.Hit
		if i < listed {
			fmt.Fprintf(&text, "%s  %s\n", alarmLook(a), c.alarmText(a))
		}
	}
	if more := len(alarms) - listed; more > 0 {
		fmt.Fprintf(&text, "and %d more, none worse\n", more)
	}
	if hits {
		text.WriteString("\nHits stay on the Inspect list until an outcome is recorded.")
	}
	note := newField("Note", "", "optional")
	return c.askSigned(title, text.String(), "acknowledge", []*field{note}, func() (engine.Command, error) {
		command.Note = note.text()
		return command, nil
	})
}

func (c *console) shelve(string) tea.Cmd {
	text := "The bell stays silent for this long. Hits are still recorded and alarms still latch."
	minutes := newField("Minutes", "", "15")
	if shelf := c.Alarms.Shelf; shelf != nil {
		text = fmt.Sprintf("Shelved by %s until %s. 0 minutes ends it.", shelf.Who, c.clockTime(shelf.Until))
		minutes.Placeholder = "0"
	}
	note := newField("Reason", "", "optional")
	return c.askSigned("Shelve alarms", text, "confirm", []*field{minutes, note}, func() (engine.Command, error) {
		typed := minutes.text()
		if typed == "" {
			typed = minutes.Placeholder
		}
		span, err := numberUpTo(typed, alarm.MaxShelf.Minutes(), "minutes")
		return engine.Command{Action: engine.Shelve, For: time.Duration(span * float64(time.Minute)), Note: note.text()}, err
	})
}

func (c *console) recordOutcome(string) tea.Cmd {
	hit := c.hit
	if hit == nil {
		return c.refuse("Select an impact first")
	}
	found := newField("Found", "", "such as: tap test, no damage")
	found.required = true
	text := c.describe(hit) + "\n\nThis takes it off the Inspect list."
	return c.askSigned("Record the outcome", text, "record", []*field{found}, func() (engine.Command, error) {
		return engine.Command{Action: engine.RecordOutcome, ImpactID: hit.ID, Note: found.text()}, nil
	})
}

func (c *console) saveReference(string) tea.Cmd {
	hit, plate := c.hit, c.Panel
	if hit == nil {
		return c.refuse("Select an impact first")
	}
	x, y := newField("x, mm", "", "from the left edge"), newField("y, mm", "", "from the bottom edge")
	x.required, y.required = true, true
	c.dialog = &dialog{
		title: "Save as a reference", verb: "save", fields: []*field{x, y},
		text: c.describe(hit) + "\n\nMeasure where it really landed; do not copy the estimate.",
		confirm: func() (tea.Cmd, error) {
			xMM, xErr := numberUpTo(x.text(), plate.WidthMM, "x")
			yMM, yErr := numberUpTo(y.text(), plate.HeightMM, "y")
			return c.send(engine.Command{Action: engine.SaveReference, ImpactID: hit.ID, At: panel.Point{XMM: xMM, YMM: yMM}}), errors.Join(xErr, yErr)
		},
	}
	return nil
}

func (c *console) tapCheck(string) tea.Cmd {
	c.dialog = &dialog{
		title: "Tap check", verb: "check the last tap",
		text: "Tap the panel lightly, well inside the sensors. Each sensor's response is compared with its state at calibration.",
		confirm: func() (tea.Cmd, error) {
			hit := c.latest()
			if hit == nil {
				return nil, errors.New("no tap has been heard yet")
			}
			return c.send(engine.Command{Action: engine.TapCheck, ImpactID: hit.ID}), nil
		},
		footnote: func() string {
			if hit := c.latest(); hit != nil {
				return "Last heard: " + c.describe(hit)
			}
			return "Listening…"
		},
	}
	return nil
}

// quit leaves a replay at once. On a live panel it first says what becomes of the monitoring.
func (c *console) quit(string) tea.Cmd {
	leave := func() (tea.Cmd, error) { c.quitting = true; return nil, nil }
	switch {
	case !c.isLive() || c.Ended:
		c.quitting = true
	case c.Recording != nil && c.Recording.Detached && c.Recording.Viewers == 0: // even this one has lost the recorder
		c.dialog = &dialog{
			title: "Quit", verb: "leave", confirm: leave, choices: []choice{{"q", "", leave}},
			text: "The panel is NOT being watched: " + c.Link.Cause + ".",
		}
	case c.Recording != nil && c.Recording.Detached:
		c.dialog = &dialog{
			title: "Quit", verb: "leave it running", confirm: leave,
			text: "Monitoring GOES ON after you leave: hits and alarms are still recorded, and the same command brings you back.",
			choices: []choice{{"q", "", leave}, {"s", "stop monitoring", func() (tea.Cmd, error) {
				return c.send(engine.Command{Action: engine.Stop}), nil
			}}},
		}
	default:
		c.dialog = &dialog{
			title: "Quit", verb: "stop monitoring", confirm: leave, choices: []choice{{"q", "", leave}},
			text: "Monitoring STOPS when you quit. A hit after that goes unseen.",
		}
	}
	return nil
}

// askSigned opens a dialog whose last field is the name that signs the command.
func (c *console) askSigned(title, text, verb string, fields []*field, build func() (engine.Command, error)) tea.Cmd {
	name := newField("Name", c.who, "who you are")
	name.required = true
	c.dialog = &dialog{title: title, text: text, verb: verb, fields: append(fields, name), confirm: func() (tea.Cmd, error) {
		command, err := build()
		c.who = name.text()
		return c.send(command), err
	}}
	return nil
}

// numberUpTo reads a number from zero to most, with a decimal point or comma.
func numberUpTo(typed string, most float64, name string) (float64, error) {
	value, err := strconv.ParseFloat(strings.Replace(typed, ",", ".", 1), 64)
	if err != nil || math.IsNaN(value) || value < 0 || value > most {
		return 0, fmt.Errorf("%s must be a number from 0 to %g", name, most)
	}
	return value, nil
}
