// Package replay plays a stored source at the pace of its sample clock, with
// pause, speed and skipping ahead. It changes when samples arrive and never
// which, so the impacts are the same at any speed.
package replay

import (
	"context"
	"sync"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/sources"
)

const (
	// slice is the most wall-clock time that one call's samples cover.
	slice = 10 * time.Millisecond
	// dwell is the least time that a file or event gets at normal speed, so
	// that captures a few milliseconds long can be told apart.
	dwell = time.Second
	// longestGap is the most that a gap between events is waited out at normal speed.
	longestGap = 2 * time.Second
	// greatestLag is how much lost time is made up after a slow sink.
	greatestLag = 100 * time.Millisecond
)

// State is how a replay is being played.
type State struct {
	Paused   bool
	Skipping bool
	Speed    float64 // 1 is real time; 0 is flat out
}

// Player is a source that paces another. Its controls are safe for concurrent use.
type Player struct {
	source  sources.Source
	changed chan struct{}

	mu    sync.Mutex
	state State
	until func() bool
}

// New returns a player of a source. Speed 1 is real time, and 0 is flat out.
func New(source sources.Source, speed float64) *Player {
	p := &Player{source: source, changed: make(chan struct{}, 1)}
	p.SetSpeed(speed)
	return p
}

// Run plays the source into the sink.
func (p *Player) Run(ctx context.Context, sink wave.Sink) error {
	return p.source.Run(ctx, &pacer{Sink: sink, player: p, ctx: ctx, due: time.Now()})
}

// State returns how the replay is being played now.
func (p *Player) State() State {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// TogglePause holds or resumes the replay, and ends any skip.
func (p *Player) TogglePause() {
	p.change(func() { p.state.Paused, p.state.Skipping = !p.state.Paused, false })
}

// SetSpeed sets the multiple of real time; 0 is flat out.
func (p *Player) SetSpeed(speed float64) {
	if !(speed > 0) {
		speed = 0
	}
	p.change(func() { p.state.Speed = speed })
}

// Skip plays flat out, even if paused, until the function returns true. That
// is called from Run's goroutine, between calls on the sink.
func (p *Player) Skip(until func() bool) {
	p.change(func() { p.state.Skipping, p.until = true, until })
}

func (p *Player) change(apply func()) {
	p.mu.Lock()
	apply()
	p.mu.Unlock()
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// current returns the state, having ended a skip that has arrived.
func (p *Player) current() State {
	p.mu.Lock()
	skipping, until := p.state.Skipping, p.until
	p.mu.Unlock()
	if skipping && until() {
		p.change(func() { p.state.Skipping = false })
	}
	return p.State()
}

// pacer is the sink that does the waiting.
type pacer struct {
	wave.Sink
	player *Player
	ctx    context.Context

	format wave.Format
	next   int64         // the frame after the last
	played time.Duration // of the present file or event, at normal speed
	ended  bool          // a file or event has ended, and the next has not begun
	due    time.Time     // when the samples so far should have been played
}

func (p *pacer) Begin(format wave.Format) error {
	p.rest(0)
	p.format, p.next = format, 0
	return p.Sink.Begin(format)
}

func (p *pacer) Break() {
	p.ended = true
	p.Sink.Break()
}

func (p *pacer) Samples(b wave.Block) {
	p.rest(min(p.duration(b.Start-p.next), longestGap))
	for len(b.Volts) > 0 {
		speed := min(p.player.State().Speed, 1)
		if speed == 0 {
			speed = 1
		}
		frames := min(len(b.Volts)/p.format.Channels, max(1, int(slice.Seconds()*speed*p.format.RateHz)))
		if !p.wait(p.duration(int64(frames))) {
			return
		}
		p.Sink.Samples(wave.Block{Start: b.Start, Volts: b.Volts[:frames*p.format.Channels]})
		b = wave.Block{Start: b.Start + int64(frames), Volts: b.Volts[frames*p.format.Channels:]}
		p.next, p.played = b.Start, p.played+p.duration(int64(frames))
	}
}

func (p *pacer) duration(frames int64) time.Duration {
	return time.Duration(min(float64(frames)/p.format.RateHz, 3600) * float64(time.Second))
}

// rest waits between one file or event and the next.
func (p *pacer) rest(gap time.Duration) {
	if p.ended {
		p.wait(max(gap, dwell-p.played))
		p.ended, p.played = false, 0
	}
}

// wait lets a span of the recording pass, and reports whether to carry on.
func (p *pacer) wait(span time.Duration) bool {
	for p.ctx.Err() == nil {
		state, now := p.player.current(), time.Now()
		if state.Skipping || state.Speed == 0 && !state.Paused {
			p.due = now
			return true
		}
		if earliest := now.Add(-greatestLag); p.due.Before(earliest) {
			p.due = earliest
		}
		var timeout <-chan time.Time
		if !state.Paused {
			end := p.due.Add(time.Duration(min(float64(span)/state.Speed, float64(time.Hour))))
			if !end.After(now) {
				p.due = end
				return true
			}
			timeout = time.After(end.Sub(now))
		}
		select {
		case <-timeout:
			p.due = p.due.Add(time.Duration(min(float64(span)/state.Speed, float64(time.Hour))))
			return true
		case <-p.player.changed:
			now = time.Now()
			if !state.Paused {
				span -= time.Duration(float64(now.Sub(p.due)) * state.Speed)
			}
			span, p.due = max(span, 0), now
		case <-p.ctx.Done():
		}
	}
	return false
}
