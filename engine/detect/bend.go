package detect

import "math"

// bend hears blows too soft for either band, such as a padded weight's: those
// that bend the plate far, within tens of milliseconds, and barely make it ring.
// It takes one frame from each cell, so it costs next to nothing.
type bend struct {
	channels []bendChannel
	leak     float32 // a cell
	fade     float32
	rise     float32
	ringFade float32
	ring     float32 // the fading peak of the last hit, over all channels
	fed      int     // cells of the present run
	unheard  int     // cells to go before the levels can be trusted

	second    float32 // the second greatest swing in the last cell
	cellsOver int
}

type bendChannel struct {
	last   float32
	slopes [5]float32
	swing  float32 // high-passed
	usual  float32 // the fading peak of swing
	floor  float32
}

func newBend(cellTimeS float64, floors []float32) bend {
	const leakS, riseS, ringS = 0.02, 0.1, 0.05
	b := bend{
		channels: make([]bendChannel, len(floors)), unheard: int(math.Ceil(surveyS / cellTimeS)),
		leak: float32(math.Exp(-cellTimeS / leakS)), fade: float32(math.Exp(-cellTimeS / idleFadeS)), rise: float32(math.Exp(cellTimeS / riseS)),
		ringFade: float32(math.Exp(-cellTimeS / ringS)),
	}
	for i, floor := range floors {
		b.channels[i].floor = floor / overLevel
	}
	return b
}

// restart forgets the samples before a gap, but not the levels.
func (b *bend) restart() {
	b.fed, b.cellsOver = 0, 0
	for i := range b.channels {
		c := &b.channels[i]
		c.slopes, c.swing = [5]float32{}, 0
	}
}

// add takes a frame from the next cell. What comes during a hit raises the levels at once, but not for long.
// Shaking is each channel's vibration that is too quick for one frame a cell to follow. Until
// the levels have settled, after the start or a hit that may be a machine, it takes a greater bend.
func (b *bend) add(frame, shaking []float32, inHit, settled bool) {
	var most, second float32
	over := 0
	for i, v := range frame {
		c := &b.channels[i]
		if b.fed == 0 {
			c.last = v
		}
		swing := c.next(v, b.leak)
		if swing <= c.floor && c.usual <= c.floor {
			continue
		}
		most, second = max(most, swing), max(second, min(most, swing))
		level := max(c.usual, b.ring, c.floor)
		switch {
		case inHit:
		case b.unheard > 0:
			level, c.usual = c.floor, max(c.usual, swing)
		default:
			c.usual = follow(max(c.usual, c.floor), swing, b.fade, b.rise)
		}
		if !settled {
			level = max(level, untrustedBend*c.floor)
		}
		if swing > overLevel*max(level, shaking[i]) {
			over++
		}
	}
	if b.ring *= b.ringFade; inHit {
		b.ring = max(b.ring, most)
	} else if b.ring < 1e-9 {
		b.ring = 0
	}
	b.fed++
	b.unheard = max(b.unheard-1, 0)
	if b.second, b.cellsOver = second, b.cellsOver+1; over < 2 {
		b.cellsOver = 0
	}
}

// isOver reports whether two channels have stayed over their levels, as they do not in vibration.
func (b *bend) isOver() bool { return b.cellsOver >= 3 }

// next returns the magnitude of the high-passed signal two cells ago, less any step or spike.
func (c *bendChannel) next(v, leak float32) float32 {
	const abrupt = 4
	s := &c.slopes
	s[0], s[1], s[2], s[3], s[4], c.last = s[1], s[2], s[3], s[4], v-c.last, v
	c.swing = leak*c.swing + 1e-20 // keeps silence from sinking into slow denormals
	rival, rivals := abs(s[2])/abrupt, 0
	for _, slope := range s {
		if abs(slope) >= rival {
			rivals++
		}
	}
	if rivals > 2 { // it is one itself, and the far edge of a spike is another
		c.swing += s[2]
	}
	return abs(c.swing)
}
