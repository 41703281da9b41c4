package tui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// action is a key, with its short name for the status line and what help says of it.
type action struct {
	key.Binding
	about string
}

func bind(label, hint, about string, keys ...string) *action {
	return &action{key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, hint)), about}
}

// The keymap.
var (
	keyScreen = bind("1-5 tab", "screen", "go to a screen", "1", "2", "3", "4", "5", "tab", "shift+tab", "left", "right")
	keyMove   = bind("↑↓", "select", "select (j k, PgUp, Home…)", "up", "down", "k", "j", "pgup", "pgdown", "home", "end")
	keyOpen   = bind("enter", "show", "show an alarm's impact", "enter")
	keyBack   = bind("esc", "latest", "back to the latest impact", "esc")
	keyZoom   = bind("z", "zoom", "zoom the map or waveforms", "z")

	keyAcknowledge    = bind("a", "acknowledge", "acknowledge an alarm", "a")
	keyAcknowledgeAll = bind("A", "all", "acknowledge all alarms", "A")
	keyShelve         = bind("s", "shelve", "shelve alarms for a time", "s")
	keyOutcome        = bind("o", "record outcome", "record what was found", "o")
	keyReference      = bind("r", "save reference", "save the hit as a reference", "r")
	keyTapCheck       = bind("t", "tap check", "check sensors by the last tap", "t")

	keyPause = bind("space", "pause", "pause or resume", " ")
	keySpeed = bind("+ -", "speed", "faster, slower", "+", "=", "-", "_")
	keyStep  = bind("n p", "next, previous", "next, previous impact", "n", "p")

	keyGlyphs = bind("g", "plain", "ASCII, if charts show boxes", "g")
	keyBell   = bind("b", "bell", "bell on or off", "b")
	keyRedraw = bind("ctrl+l", "redraw", "draw the screen again", "ctrl+l")
	keyHelp   = bind("?", "help", "this help", "?", "h", "f1")
	keyQuit   = bind("q", "quit", "quit", "q")
)

// keyGroup is one heading of the help, with what each of its keys does.
type keyGroup struct {
	title    string
	handlers []handler
}

type handler struct {
	*action
	do func(c *console, pressed string) tea.Cmd
}

var keyGroups = []keyGroup{
	{"Look", []handler{
		{keyScreen, (*console).switchScreen},
		{keyMove, (*console).moveCursor},
		{keyOpen, (*console).showImpact},
		{keyBack, (*console).goBack},
		{keyZoom, (*console).cycleZoom},
	}},
	{"Replay", []handler{
		{keyPause, (*console).togglePause},
		{keySpeed, (*console).changeSpeed},
		{keyStep, (*console).stepImpact},
	}},
	{"Act", []handler{
		{keyAcknowledge, (*console).acknowledge},
		{keyAcknowledgeAll, (*console).acknowledgeAll},
		{keyShelve, (*console).shelve},
		{keyOutcome, (*console).recordOutcome},
		{keyReference, (*console).saveReference},
		{keyTapCheck, (*console).tapCheck},
	}},
	{"Terminal", []handler{
		{keyGlyphs, func(c *console, _ string) tea.Cmd { c.sevenBit = !c.sevenBit; return nil }},
		{keyBell, func(c *console, _ string) tea.Cmd { c.muted = !c.muted; return nil }},
		{keyRedraw, func(*console, string) tea.Cmd { return tea.ClearScreen }},
		{keyHelp, func(c *console, _ string) tea.Cmd { c.help = true; return nil }},
		{keyQuit, (*console).quit},
	}},
}

// press takes a key. Pasted text goes to a dialog or nowhere, so it never acts as keys.
func (c *console) press(msg tea.KeyMsg) tea.Cmd {
	switch {
	case msg.Type == tea.KeyCtrlC:
		c.quitting = true
		return nil
	case msg.Type == tea.KeyRunes && len(msg.Runes) > 1 && !msg.Paste: // a slow link bunches keys together
		var commands []tea.Cmd
		for _, r := range msg.Runes {
			commands = append(commands, c.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
			c.settleCursor()
		}
		return tea.Batch(commands...)
	case c.dialog != nil:
		command, closed := c.dialog.press(msg)
		if closed {
			c.dialog = nil
		}
		return command
	case msg.Paste:
		return nil
	case c.help && !key.Matches(msg, keyGlyphs.Binding):
		c.help = false
		return nil
	}
	c.notice = span{}
	for _, group := range keyGroups {
		for _, h := range group.handlers {
			if key.Matches(msg, h.Binding) {
				return h.do(c, msg.String())
			}
		}
	}
	return nil
}

func (c *console) switchScreen(pressed string) tea.Cmd {
	index := slices.Index(screens, c.screen)
	switch pressed {
	case "tab", "right":
		index++
	case "shift+tab", "left":
		index += len(screens) - 1
	default:
		index = int(pressed[0] - '1')
	}
	c.open(screens[index%len(screens)])
	return nil
}

func (c *console) moveCursor(pressed string) tea.Cmd {
	const page, all = 10, 1 << 30
	c.move(map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "home": -all, "end": all}[pressed])
	return nil
}

// showImpact holds the selected row's impact or, on the panel screen, the banner's.
func (c *console) showImpact(string) tea.Cmd {
	hit := c.hit
	if waiting := c.unacknowledged(); listsImpacts(c.screen) && len(waiting) > 0 {
		hit = c.alarmHit(waiting[c.foremost()])
	}
	if hit == nil {
		c.open(&panelScreen)
	} else {
		c.hold(hit)
	}
	return nil
}

func (c *console) goBack(string) tea.Cmd {
	c.screen, c.cursor, c.zoom = &panelScreen, cursor{}, wholePlate
	return nil
}

func (c *console) cycleZoom(string) tea.Cmd {
	if c.screen == &wavesScreen {
		c.wholeCapture = !c.wholeCapture
	} else {
		c.zoom = (c.zoom + 1) % (answerOnly + 1)
	}
	return nil
}
