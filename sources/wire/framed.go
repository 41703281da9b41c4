package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"panelwatch/sources/pcm"
)

// framedFormat is panelwatch's own. docs/streams.md sets it out byte by byte.
var framedFormat = format{
	name: "framed", sample: "s16le", describes: true, counted: true, bursts: true,
	newDecoder: func(out *stream) decoder {
		out.sendsBursts = false
		d := &framedDecoder{}
		d.order = order{out: out, deliver: d.deliver}
		return d
	},
	newEncoder: func(s Settings) encoder { return &framedEncoder{Settings: s} },
}

// Where the header's fields start. They are little-endian.
const (
	atVersion  = 2
	atKind     = 3
	atChannels = 4
	atSample   = 5
	atSequence = 6
	atRate     = 8
	atCounter  = 12
	atSent     = 16
	atLength   = 20

	framedHeaderBytes = 24
	framedMaxPayload  = 8192
	framedVersion     = 1
)

// The kinds of packet.
const (
	kindSamples = iota
	kindBurstEnd
	kindHeartbeat
)

// The sample type's byte holds the bits, and these.
const (
	typeUnsigned = 0x40
	typeFloat    = 0x80
)

var (
	framedSync = []byte("PW")
	le         = binary.LittleEndian
)

type framedDecoder struct {
	order
	clock    senderClock
	pending  []byte
	nextSent uint32
	midBurst bool // the last packet promised more samples
}

func (d *framedDecoder) decode(data []byte) {
	d.pending = append(d.pending, data...)
	// An unfinished packet is waited for only until a whole one turns up after
	// its start, or half a packet would hold back minutes of heartbeats.
	keep := -1
	for at := 0; ; {
		i := bytes.Index(d.pending[at:], framedSync)
		if i < 0 {
			if keep < 0 {
				keep = max(at, len(d.pending)-1)
			}
			break
		}
		at += i
		switch size, whole := d.measure(d.pending[at:]); {
		case whole:
			body := d.pending[at : at+size]
			d.push(packet{sequence: le.Uint16(body[atSequence:]), stamp: le.Uint32(body[atCounter:]), body: body})
			at, keep = at+size, -1
			continue
		case size > 0 && keep < 0:
			keep = at
		}
		at++
	}
	d.pending = append(d.pending[:0], d.pending[keep:]...)
}

// measure returns the size of the packet that data starts with: 0 if it starts with none.
func (d *framedDecoder) measure(data []byte) (size int, whole bool) {
	if len(data) < framedHeaderBytes {
		return framedHeaderBytes, false
	}
	length := le.Uint32(data[atLength:])
	if length > framedMaxPayload {
		if data[atVersion] == framedVersion {
			d.out.complaint = fmt.Sprintf("framed packets declare over %d bytes of samples; the firmware must send no more, with the length low byte first", framedMaxPayload)
		}
		return 0, false
	}
	end := framedHeaderBytes + int(length)
	if len(data) < end+crc32.Size {
		return end + crc32.Size, false
	}
	if crc32.ChecksumIEEE(data[:end]) != le.Uint32(data[end:]) {
		d.out.complaint = "framed packets fail their CRC; check the baud rate, and that the device sends zlib's CRC-32, low byte first"
		return 0, false
	}
	return end + crc32.Size, true
}

func (d *framedDecoder) deliver(p packet) {
	out, kind, payload := d.out, p.body[atKind], p.body[framedHeaderBytes:len(p.body)-crc32.Size]
	l, err := framedLayout(p.body, len(payload))
	if err != nil {
		out.refuse("%v", err)
		return
	}
	if !out.describe(l) {
		return
	}
	frames, sent := len(payload)/out.frameBytes(), le.Uint32(p.body[atSent:])
	out.sendsBursts = out.sendsBursts || kind != kindSamples
	if kind == kindHeartbeat && d.clock.started && p.stamp == d.clock.next {
		// A timer can go on sending these after the converter has hung.
		out.complaint = "heartbeats come but their counter stands still, so the device is not sampling; restart it, or correct the firmware"
		out.pause()
		return
	}
	gap, follows := d.clock.place(out, p, frames)
	lost := min(int64(int32(sent-d.nextSent)), gap)
	if !out.sendsBursts || d.midBurst && p.missing == 0 && frames > 0 {
		lost = gap // only between bursts may frames go unsent
	}
	if follows && lost > 0 {
		out.link.LostFrames += lost
		if out.sendsBursts {
			out.raise(lostBurst, "some of a burst was lost on the link, so a hit may have been missed; inspect the panel, and check the cable", faultHolds)
		}
	}
	d.nextSent, d.midBurst = sent+uint32(frames), kind == kindSamples
	if out.put(payload); kind != kindSamples {
		out.pause()
	}
}

// framedLayout reads a header that has passed its CRC, so anything wrong with it is the firmware's doing.
func framedLayout(header []byte, payloadBytes int) (layout, error) {
	l := layout{channels: int(header[atChannels]), rateHz: float64(le.Uint32(header[atRate:]))}
	code, kind := header[atSample], pcm.Signed
	if code&typeFloat != 0 {
		kind = pcm.Float
	} else if code&typeUnsigned != 0 {
		kind = pcm.Unsigned
	}
	var ok bool
	switch l.sample, ok = newSample(kind, int(code&^(typeUnsigned|typeFloat)), false); {
	case header[atVersion] != framedVersion:
		return l, fmt.Errorf("the device sends version %d of the framed format, not %d; update panelwatch or the firmware", header[atVersion], framedVersion)
	case header[atKind] > kindHeartbeat || header[atKind] == kindHeartbeat && payloadBytes > 0:
		return l, fmt.Errorf("a framed packet is of kind %d with %d bytes of samples; the firmware must send 0, 1, or 2 with none", header[atKind], payloadBytes)
	case l.channels < 1 || l.channels > MaxChannels || l.rateHz < 1 || l.rateHz > MaxRateHz:
		return l, fmt.Errorf("a framed packet declares %d channels at %.0f S/s; the firmware must send 1 to %d at up to 100 MS/s", l.channels, l.rateHz, MaxChannels)
	case !ok:
		return l, fmt.Errorf("a framed packet has the unknown sample type %#02x; the firmware must send 0x10 for signed 16 bits, for instance", code)
	case payloadBytes%(l.channels*l.sample.Bytes) != 0:
		return l, fmt.Errorf("a framed packet's %d bytes are not whole frames of %d channels of %v; correct the firmware", payloadBytes, l.channels, l.sample)
	}
	return l, nil
}

type framedEncoder struct {
	Settings
	sequence uint16
	sent     uint32
}

func (e *framedEncoder) packetFrames() int {
	return (datagramBytes - framedHeaderBytes - crc32.Size) / e.frameBytes()
}

func (e *framedEncoder) encode(dst []byte, start int64, volts []float32) []byte {
	return e.packet(dst, kindSamples, start, volts)
}

func (e *framedEncoder) packet(dst []byte, kind byte, start int64, volts []float32) []byte {
	sample, from := e.Sample, len(dst)
	sample.BigEndian = false
	code := byte(sample.Bits)
	switch sample.Kind {
	case pcm.Unsigned:
		code |= typeUnsigned
	case pcm.Float:
		sample, _ = newSample(pcm.Float, 32, false)
		code = 32 | typeFloat
	}
	dst = append(append(dst, framedSync...), framedVersion, kind, byte(e.Channels), code)
	dst = le.AppendUint16(dst, e.sequence)
	for _, field := range []uint32{uint32(math.Round(e.RateHz)), uint32(start), e.sent, uint32(len(volts) * sample.Bytes)} {
		dst = le.AppendUint32(dst, field)
	}
	e.sequence++
	e.sent += uint32(len(volts) / e.Channels)
	dst = sample.append(dst, volts, e.unit())
	return le.AppendUint32(dst, crc32.ChecksumIEEE(dst[from:]))
}
