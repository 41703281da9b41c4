package wire

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pion/rtp"
)

// rtpFormat is RTP (RFC 3550) carrying L16 (RFC 3551) or L24 (RFC 3190): whole
// frames of big-endian samples, stamped with the number of their first frame.
var rtpFormat = format{
	name: "rtp", sample: "s16be", counted: true, identify: identifyRTP,
	newDecoder: func(out *stream) decoder {
		d := &rtpDecoder{}
		d.order = order{out: out, deliver: d.deliver}
		return d
	},
	newEncoder: func(s Settings) encoder {
		return &rtpEncoder{Settings: s, firstStamp: rand.Uint32(), header: rtp.Header{
			Version: 2, PayloadType: rtpDynamicType, SSRC: rand.Uint32(), SequenceNumber: uint16(rand.Uint32()),
		}}
	},
}

const (
	rtpHeaderBytes = 12
	rtpDynamicType = 96
)

func identifyRTP(datagram []byte) (ssrc uint32, ok bool) {
	if len(datagram) < rtpHeaderBytes || datagram[0]>>6 != 2 {
		return 0, false
	}
	isRTCP := datagram[1] >= 192 && datagram[1] <= 223 // RFC 5761, section 4
	return binary.BigEndian.Uint32(datagram[8:]), !isRTCP
}

type rtpDecoder struct {
	order
	clock  senderClock
	parsed rtp.Packet

	// A sender is on probation until two packets in sequence show the size of its frames.
	proven    bool
	probation []packet
}

func (d *rtpDecoder) decode(datagram []byte) {
	if d.parsed.Unmarshal(datagram) == nil {
		d.push(packet{sequence: d.parsed.SequenceNumber, stamp: d.parsed.Timestamp, body: d.parsed.Payload})
	}
}

func (d *rtpDecoder) deliver(p packet) {
	// A sender that stamps by its wall clock is a few frames out, with none lost.
	if off := int64(int32(p.stamp - d.clock.next)); d.proven && p.missing == 0 && max(off, -off) < d.clock.largest {
		d.clock.next = p.stamp
	}
	if d.proven = d.proven && (p.missing > 0 || p.stamp == d.clock.next) && p.missing < maxDropout; d.proven {
		d.put(p)
		return
	}
	p.body = slices.Clone(p.body)
	if n := len(d.probation); n > 0 && p.missing == 0 {
		last := d.probation[n-1]
		frames := int(int32(p.stamp - last.stamp))
		if d.proven = frames > 0 && len(last.body) == frames*d.out.frameBytes(); !d.proven && frames > 0 && len(last.body) > 0 && len(last.body)%frames == 0 {
			d.mismatch(len(last.body) / frames)
		}
	}
	if d.probation = append(d.probation, p); len(d.probation) > restartPackets {
		d.probation = d.probation[1:]
	}
	if d.proven {
		for _, p := range d.probation {
			d.put(p)
		}
		d.probation = nil
	}
}

func (d *rtpDecoder) put(p packet) {
	out := d.out
	if len(p.body)%out.frameBytes() != 0 {
		out.link.LostPackets += int64(p.missing) + 1
		out.complaint = "RTP packets do not hold whole frames; check channels= and sample="
		return
	}
	// A gap with no packet missing is a sender that paused, but the panel went unheard all the same.
	if gap, follows := d.clock.place(out, p, len(p.body)/out.frameBytes()); follows {
		out.link.LostFrames += gap
	}
	out.put(p.body)
}

// mismatch refuses a sender whose frames are of another size.
func (d *rtpDecoder) mismatch(frameBytes int) {
	out := d.out
	remedy := "send L16 or L24"
	switch channels, bytes := frameBytes/out.Sample.Bytes, frameBytes/out.Channels; {
	case frameBytes%out.Channels == 0 && (bytes == 2 || bytes == 3):
		if remedy = fmt.Sprintf("set sample=L%d", 8*bytes); frameBytes%out.Sample.Bytes == 0 {
			remedy += fmt.Sprintf(" or channels=%d", channels)
		}
	case frameBytes%out.Sample.Bytes == 0:
		remedy = fmt.Sprintf("that is %d channels, so set channels=%d", channels, channels)
	}
	out.refuse("RTP frames have %d bytes, but %d channels of %v take %d; %s", frameBytes, out.Channels, out.Sample, out.frameBytes(), remedy)
	d.probation = nil
}

type rtpEncoder struct {
	Settings
	header     rtp.Header
	firstStamp uint32
}

func (e *rtpEncoder) packetFrames() int { return (datagramBytes - rtpHeaderBytes) / e.frameBytes() }

func (e *rtpEncoder) encode(dst []byte, start int64, volts []float32) []byte {
	e.header.SequenceNumber++
	e.header.Timestamp = e.firstStamp + uint32(start)
	dst = append(dst, make([]byte, rtpHeaderBytes)...)
	_, _ = e.header.MarshalTo(dst[len(dst)-rtpHeaderBytes:]) // a header with no extension always fits
	return e.Sample.append(dst, volts, e.unit())
}
