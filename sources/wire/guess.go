package wire

import (
	"bytes"
	"math"
	"net/netip"
	"strconv"
	"time"

	"github.com/pion/rtp"

	"panelwatch/engine/wave"
)

// guessBytes is plenty to judge by.
const guessBytes = 32 << 10

// Guess returns the URL options that seem to suit some reads of a link, or nil.
// It is advice for a person: nothing is ever monitored on a guess.
func Guess(reads [][]byte, link Link) map[string]string {
	if options := guessRTP(reads); options != nil && link == Datagrams {
		return options
	}
	for _, options := range []map[string]string{{"format": "framed"}, {"format": "text"}, {"format": "text", "scale": "1"}} {
		if heard := try(reads, link, options); heard.link.State == wave.Flowing {
			return options
		}
	}
	all := bytes.Join(reads, nil)
	// Firmware with a mistake in it would otherwise pass for raw PCM.
	if bytes.Count(all, append(bytes.Clone(framedSync), framedVersion, kindSamples)) >= 2 {
		return map[string]string{"format": "framed"}
	}
	for _, size := range []string{"byte", "word"} {
		for _, checksum := range []string{"false", "true"} {
			// As one channel of bytes, what is inside the frames comes out unchanged.
			options := map[string]string{"format": "serialplot", "size": size, "checksum": checksum, "channels": "1", "sample": "u8"}
			if heard := try(reads, link, options); len(heard.bytes) > min(len(all), guessBytes)/2 && heard.link.LostPackets < 3 {
				delete(options, "channels")
				return guessSamples(heard.bytes, options)
			}
		}
	}
	if options := guessSamples(all, map[string]string{"format": "pcm"}); options["sample"] != "" {
		return options
	}
	return nil
}

func guessRTP(datagrams [][]byte) map[string]string {
	var last, p rtp.Packet
	var samples []byte
	frameBytes := 0
	for _, datagram := range datagrams {
		if _, ok := identifyRTP(datagram); !ok || p.Unmarshal(datagram) != nil {
			continue
		}
		if frames := int(int32(p.Timestamp - last.Timestamp)); p.SSRC == last.SSRC && p.SequenceNumber == last.SequenceNumber+1 && frames > 0 && len(last.Payload)%frames == 0 {
			frameBytes, samples = len(last.Payload)/frames, append(samples, last.Payload...)
		}
		last = p
	}
	if frameBytes == 0 {
		return nil
	}
	name, size := "L16", 2
	if frameBytes%3 == 0 && (frameBytes%2 == 1 || roughnessAs(samples, "L24", frameBytes/3) < roughnessAs(samples, "L16", frameBytes/2)/2) {
		name, size = "L24", 3
	}
	return map[string]string{"format": "rtp", "sample": name, "channels": strconv.Itoa(frameBytes / size)}
}

func roughnessAs(data []byte, sample string, channels int) float64 {
	s, _ := parseSample(sample, false)
	return roughness(shares(s, data[:min(len(data), guessBytes)]), channels)
}

// guessSamples adds the sample type that makes the data smoothest and, if the channels differ enough to tell, their number.
func guessSamples(data []byte, options map[string]string) map[string]string {
	const farSmoother, noise = 4, 0.1 // random bytes move by 2/3 of full scale
	delete(options, "sample")
	least := noise * farSmoother
	for _, name := range []string{"s16le", "s16be", "u16le", "f32le", "s24le", "s24be", "s32le", "u8"} {
		s, _ := parseSample(name, false)
		values := shares(s, data[:min(len(data), guessBytes)])
		channels := smoothestChannels(values, MaxChannels+3)
		// Misread floats are either huge or next to nothing.
		if r := roughness(values, channels); r < least/farSmoother && (s.isCounts() || r > 1e-9) {
			least, options["sample"], options["channels"] = r, name, strconv.Itoa(channels)
			if channels > MaxChannels {
				delete(options, "channels")
			}
		}
	}
	return options
}

// trial is a sink that keeps what a format makes of some reads.
type trial struct {
	bytes []byte // the first values, as if they were unsigned bytes
	link  wave.Link
}

func try(reads [][]byte, link Link, options map[string]string) *trial {
	t := &trial{}
	settings, _ := Parse(options, link) // the options are this file's own
	if r, err := NewReceiver(settings, t, time.Time{}); err == nil {
		for _, data := range reads {
			r.Receive(data, netip.AddrPort{})
		}
		_ = r.Close() // the link's state says whether it worked
	}
	return t
}

func (t *trial) Begin(wave.Format) error { return nil }
func (t *trial) Break()                  {}
func (t *trial) Link(link wave.Link)     { t.link = link }

func (t *trial) Samples(b wave.Block) {
	for _, v := range b.Volts[:min(len(b.Volts), 2*guessBytes-len(t.bytes))] {
		t.bytes = append(t.bytes, byte(int(math.Round(float64(v)*128+128))))
	}
}
