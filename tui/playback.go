package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"panelwatch/engine"
)

// The range of the speed keys, in multiples of real time.
const slowestSpeed, fastestSpeed = 1.0 / 64, 64

func (c *console) togglePause(string) tea.Cmd {
	return c.control(engine.Command{Action: engine.TogglePause})
}

func (c *console) changeSpeed(pressed string) tea.Cmd {
	speed := float64(fastestSpeed)
	if c.Replay != nil && c.Replay.Speed > 0 { // zero is flat out
		speed = c.Replay.Speed * 2
		if pressed == "-" || pressed == "_" {
			speed = c.Replay.Speed / 2
		}
	}
	return c.control(engine.Command{Action: engine.SetSpeed, Speed: min(max(speed, slowestSpeed), fastestSpeed)})
}

// stepImpact walks the impacts already seen. Past the latest, a replay skips to its next.
func (c *console) stepImpact(pressed string) tea.Cmd {
	if !listsImpacts(c.screen) {
		c.open(&panelScreen)
	}
	switch {
	case pressed == "p":
		c.move(1)
	case c.cursor.index > 0:
		c.move(-1)
	default:
		c.cursor = cursor{}
		return c.control(engine.Command{Action: engine.NextImpact})
	}
	return nil
}

// control sends a command that only a running replay can obey.
func (c *console) control(command engine.Command) tea.Cmd {
	switch {
	case c.Replay == nil:
		return c.refuse("Only a replay can be paused or hurried")
	case c.Ended:
		return c.refuse("The replay has ended")
	}
	return c.send(command)
}

// refuse says why a key does nothing just now.
func (c *console) refuse(why string) tea.Cmd {
	c.say(span{why, inkStrong})
	return nil
}
