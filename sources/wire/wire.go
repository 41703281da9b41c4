// Package wire turns the bytes that devices send into samples, and back.
//
// It knows no transport and reads no clock. A Receiver is given bytes and told
// the time; it keeps one sender, puts packets in order, regains step after
// damage, and says how healthy the link is.
package wire

import (
	"slices"
	"strings"
)

// format is one way of putting samples on a link.
type format struct {
	name    string
	options []string // the URL options that only this format takes
	sample  string   // the default sample type
	// describes is set if the stream itself says how many channels it has.
	describes bool
	// counted is set if the stream carries its own sample clock.
	counted bool
	// bursts is set if a device may send only its hits, at whatever pace the link allows.
	bursts bool
	// identify checks a datagram and names its sender; nil takes any datagram.
	identify   func(datagram []byte) (id uint32, ok bool)
	newDecoder func(*stream) decoder
	newEncoder func(Settings) encoder
}

var formats = []format{pcmFormat, rtpFormat, textFormat, serialPlotFormat, framedFormat}

// decoder puts the samples that it finds on its stream.
type decoder interface {
	// decode takes a datagram or the next run of bytes, which it may not keep.
	decode(data []byte)
	// settle stops waiting for what is overdue: for anything at all, if the link is quiet.
	settle(quiet bool)
}

// encoder appends one packet of samples. Start is on the sample clock.
type encoder interface {
	encode(dst []byte, start int64, volts []float32) []byte
	// packetFrames is the most that one packet may hold.
	packetFrames() int
}

// datagramBytes keeps a packet within one Ethernet frame.
const datagramBytes = 1472

// Formats lists the names that format= takes.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

func formatNamed(name string) (format, bool) {
	i := slices.IndexFunc(formats, func(f format) bool { return strings.EqualFold(f.name, name) })
	if i < 0 {
		return format{}, false
	}
	return formats[i], true
}
