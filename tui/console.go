package tui

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"panelwatch/engine"
	"panelwatch/engine/alarm"
	"panelwatch/engine/impact"
)

// Run shows the console until the user quits, ctx ends or the terminal goes
// away. None of those is an error.
func Run(ctx context.Context, feed Feed, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return runProgram(ctx, newConsole(ctx, feed, options))
}

// console is the Bubble Tea model: it pulls snapshots, takes keys and keeps the view.
type console struct {
	view
	display
	feed  Feed
	done  <-chan struct{}
	clock func() time.Time
	bell  tea.Cmd

	stale    bool      // something has changed that is not on screen yet
	fetching bool      // waveforms have been asked for
	putOff   time.Time // when a frame was first held back for them
	rings    int64     // how far the bell has been rung
	rungAt   time.Time
	quitting bool
}

// The console's own messages.
type (
	tickMsg    struct{}
	changedMsg struct{}
	replyMsg   struct {
		action engine.Action
		text   string
		err    error
	}
)

func newConsole(ctx context.Context, feed Feed, options Options) *console {
	c := &console{feed: feed, done: ctx.Done(), clock: time.Now, bell: ringBell, display: newDisplay(options)}
	c.who, c.muted = options.Signer(), options.NoBell
	c.Snapshot = feed.Snapshot()
	c.rings, c.rungAt = c.Alarms.Rings, c.clock().Add(-time.Second)
	c.open(&panelScreen)
	if c.isLive() && awaitsNewcomer(c.Alarms) {
		c.open(&alarmsScreen)
	}
	return c
}

func (c *console) Init() tea.Cmd { return tea.Batch(c.nextTick(), c.nextChange) }

func (c *console) nextTick() tea.Cmd {
	return tea.Tick(c.tick, func(time.Time) tea.Msg { return tickMsg{} })
}

func (c *console) nextChange() tea.Msg {
	select {
	case _, open := <-c.feed.Changed():
		if open {
			return changedMsg{}
		}
	case <-c.done:
	}
	return nil
}

func (c *console) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	asked := true // by the user, who is answered at once whatever the link's state
	switch msg := msg.(type) {
	case tickMsg:
		next, asked = c.nextTick(), false
	case changedMsg:
		next, asked = c.nextChange, false
	case *waveforms:
		c.waves, c.fetching, c.stale, asked = msg, false, true, !c.following()
	case tea.WindowSizeMsg:
		c.resize(msg)
	case tea.KeyMsg:
		next = c.press(msg)
	case replyMsg:
		c.hear(msg)
	default:
		return c, nil
	}
	if c.quitting {
		return c, tea.Quit
	}
	c.pull()
	next = tea.Batch(next, c.fetchWaveforms(), c.ring())
	c.redraw(asked)
	return c, next
}

func (c *console) View() string { return c.frame }

// pull takes the latest snapshot, and the time unless a replay is paused.
func (c *console) pull() {
	s := c.feed.Snapshot()
	c.Snapshot, c.stale = s, c.stale || s.Revision != c.Revision
	if c.notice.text != "" && c.clock().After(c.noticeEnds) {
		c.notice, c.stale = span{}, true
	}
	if now := c.clock().Truncate(time.Second); !now.Equal(c.now) && (!c.isPaused() || c.now.IsZero()) {
		c.now, c.stale = now, true
	}
	c.settleCursor()
}

// redraw draws what has changed. While the link is busy, only the banner goes out.
func (c *console) redraw(asked bool) {
	if c.width == 0 || !asked && !c.stale {
		return
	}
	now := c.clock()
	// A new impact's waveforms are moments away: one frame can carry both.
	if c.fetching && c.putOff.IsZero() {
		c.putOff = now
	}
	if !asked && (c.busy(now) || c.fetching && now.Sub(c.putOff) < usualTick) {
		a := c.blank()
		top, _ := a.SplitY(bannerRows(a))
		drawBanner(top, &c.view)
		c.show(now, top.H)
		return
	}
	drawConsole(c.blank(), &c.view)
	c.show(now, c.height)
	c.stale, c.putOff = false, time.Time{}
}

// fetchWaveforms asks for the selected impact's waveforms, one impact at a time.
func (c *console) fetchWaveforms() tea.Cmd {
	hit := c.hit
	if hit == nil || c.fetching || c.waves != nil && c.waves.hit.ID == hit.ID {
		return nil
	}
	c.fetching = true
	return func() tea.Msg {
		capture, err := c.feed.Capture(hit.ID)
		return newWaveforms(hit, capture, err)
	}
}

// ring sounds the bell for new alarms, at most once a second. On a live panel
// it sounds again each minute that Danger or a loss of data goes unacknowledged.
func (c *console) ring() tea.Cmd {
	quiet := c.clock().Sub(c.rungAt)
	urgent := func(a alarm.Alarm) bool { return a.Class == impact.Danger || a.Kind == alarm.NoData && a.Active }
	remind := quiet >= time.Minute && c.isLive() && c.Alarms.Shelf == nil && slices.ContainsFunc(c.unacknowledged(), urgent)
	if c.rings = min(c.rings, c.Alarms.Rings); !remind && (c.rings == c.Alarms.Rings || quiet < time.Second) {
		return nil
	}
	if c.rings, c.rungAt = c.Alarms.Rings, c.clock(); c.muted {
		return nil
	}
	return c.bell
}

// send has the feed carry out a command, away from the screen's goroutine.
func (c *console) send(command engine.Command) tea.Cmd {
	command.Who = c.who
	return func() tea.Msg {
		text, err := c.feed.Do(command)
		return replyMsg{command.Action, text, err}
	}
}

// hear shows the answer to a command. A failure stays until it is dismissed.
func (c *console) hear(reply replyMsg) {
	switch {
	case reply.err != nil && c.dialog == nil:
		c.dialog = &dialog{title: "Not done: " + string(reply.action), text: reply.err.Error()}
	case reply.err != nil:
		c.say(span{"Not done: " + reply.err.Error(), inkWarning})
	case reply.action == engine.Stop:
		c.quitting = true
	case c.dialog == nil && (reply.action == engine.TapCheck || reply.action == engine.SaveReference):
		c.dialog = &dialog{title: capitalised(string(reply.action)), text: reply.text}
	case !slices.Contains([]engine.Action{engine.TogglePause, engine.SetSpeed, engine.NextImpact}, reply.action): // those show for themselves
		c.say(span{capitalised(reply.text), inkStrong})
	}
}

// say puts a notice on the status line for a while.
func (c *console) say(notice span) {
	c.notice, c.noticeEnds = notice, c.clock().Add(4*time.Second)
}
