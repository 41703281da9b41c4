package tui

import (
	"context"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"panelwatch/tui/grid"
)

// Run shows the console until the user quits, ctx ends or the terminal goes
// away. None of those is an error.
func Run(ctx context.Context, feed Feed, options Options) error {
	return runProgram(ctx, &console{feed: feed, display: newDisplay(options)})
}

type console struct {
	feed Feed
	display
}

func (c *console) Init() tea.Cmd { return nil }

func (c *console) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		c.resize(msg)
	case tea.KeyMsg:
		return c, tea.Quit
	}
	s := c.feed.Snapshot()
	m := drawPlate(pane(c.blank(), "Plate", fmt.Sprint(s.ImpactCount, " impacts")), s.Panel, nil)
	m.sensors(func(int) grid.Ink { return inkSignal })
	for _, hit := range s.Impacts {
		if hit.Position != nil {
			m.mark(hit.Position.Point, classLook(hit.Class).symbol, classLook(hit.Class).ink)
		}
	}
	c.show(time.Now(), c.height)
	return c, tea.Tick(c.tick, func(t time.Time) tea.Msg { return t })
}

func (c *console) View() string { return c.frame }
