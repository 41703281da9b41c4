// Package detect finds hits in a stream of samples and cuts a capture of each.
//
// It watches two bands. Each is a second difference, x[n] − 2x[n−lag] + x[n−2·lag],
// which ignores offset, all but ignores hum, and has no state for a gap to upset.
// The short lag hears sharp hits through vibration and ringing; the long one hears
// soft hits. A channel is loud when a band exceeds a multiple of its recent idle
// peaks, or of the last hit's fading peak. Loudness is a hit when it reaches two
// sensors and outlasts a spike or a step. A blow too soft for either band is heard
// by how far it bends the plate. A source's first moments, which may be all of a capture
// file, get a second look if they gave no hit.
//
// Decisions are taken on a grid of cells that is fixed by the sample clock, so the
// size of the blocks changes nothing.
package detect
