package wire

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pion/rtp"

	"panelwatch/engine/wave"
	"panelwatch/sources/wire/wiretest"
)

// encodeRTP starts from a chosen SSRC, sequence number and timestamp.
func encodeRTP(t *testing.T, volts []float32, ssrc uint32, sequence uint16, stamp uint32) packets {
	out, sent := transmitter(t, "format=rtp")
	e := out.encoder.(*rtpEncoder)
	e.header.SSRC, e.header.SequenceNumber, e.firstStamp = ssrc, sequence-1, stamp
	sendAll(out, 0, volts)
	return *sent
}

func TestLossReorderingRepeatsAndWrapAround(t *testing.T) {
	volts := wiretest.Signal(10000, 1)
	for seed := range uint64(20) {
		for query, sent := range map[string]packets{
			"format=rtp":    encodeRTP(t, volts, 7, 65000, 1<<32-3000),
			"format=framed": encode(t, "format=framed", volts),
		} {
			random, r, lost := rand.New(rand.NewPCG(seed, 0)), newRig(t, query, Datagrams), 0
			var network packets
			for i, packet := range sent {
				switch luck := random.IntN(20); {
				case luck == 0 && i > 0 && i < len(sent)-5:
					lost++
				case luck == 1:
					network = append(network, packet, packet)
				default:
					network = append(network, packet)
				}
			}
			for group := range slices.Chunk(network, 8) {
				random.Shuffle(len(group), func(i, j int) { group[i], group[j] = group[j], group[i] })
			}
			r.feed(network...)
			r.feed(sent[len(sent)-5:]...)
			r.wait(time.Second / 2)
			heard := r.close()
			if wantOnClock(t, heard, volts, lost*packetFrames); heard.Link().LostPackets != int64(lost) {
				t.Fatalf("%s, seed %d: %+v, want %d lost", query, seed, heard.Link(), lost)
			}
		}
	}
}

func TestALostPacketHoldsTheRestBackOnlyBriefly(t *testing.T) {
	r, sent := newRig(t, "format=rtp", Datagrams), encode(t, "format=rtp", wiretest.Signal(5000, 1))
	r.feed(sent[:200]...)
	r.feed(sent[201:400]...) // 41 ms
	if got := len(r.Heard().Volts()) / channels; got != 3990 {
		t.Errorf("%d frames have come out", got)
	}
}

func TestALongOutageKeepsTheSendersClock(t *testing.T) {
	volts := wiretest.Signal(60000, 1)
	r, sent := newRig(t, "format=rtp", Datagrams), encode(t, "format=rtp", volts)
	r.feed(sent[:300]...)
	r.wait(1100 * time.Millisecond)
	r.feed(sent[5700:]...)
	wantOnClock(t, r.close(), volts, 54000)
}

func TestARestartedSenderIsTakenUpWithNothingLost(t *testing.T) {
	before, after := wiretest.Signal(3000, 1), wiretest.Signal(20000, 2)
	for name, sent := range map[string]packets{
		"new SSRC":                 encodeRTP(t, after, 8, 123, 456),
		"same SSRC, far behind":    encodeRTP(t, after, 7, 40000, 0),
		"same SSRC, a little on":   encodeRTP(t, after, 7, 2400, 1<<30),
		"same sequence, new clock": encodeRTP(t, after, 7, 2300, 0),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "format=rtp", Datagrams)
			r.feed(encodeRTP(t, before, 7, 2000, 90000)...)
			r.feed(sent...)
			heard := r.close()
			if wantVolts(t, heard.Volts(), slices.Concat(before, after), 0); len(heard.Runs) != 2 || heard.Runs[1].Start > rateHz || heard.Link().LostPackets != 0 {
				t.Errorf("%d runs, the last at %d, %+v", len(heard.Runs), heard.Runs[len(heard.Runs)-1].Start, heard.Link())
			}
		})
	}
}

func TestTheSilenceOfAQuickRestartIsCountedAsLost(t *testing.T) {
	for _, c := range []struct {
		query string
		link  Link
	}{{"format=rtp", Datagrams}, {"format=framed", Datagrams}, {"format=framed", Serial}, {"format=text", Datagrams}} {
		r := newRig(t, c.query, c.link)
		r.feed(encode(t, c.query, wiretest.Signal(3000, 1))...)
		r.wait(time.Second / 2)
		r.feedFrom(other, encode(t, c.query, wiretest.Signal(3000, 2))...)
		if lostS := float64(r.close().Link().LostFrames) / rateHz; lostS < 0.5 || lostS > 0.6 {
			t.Errorf("%+v: %g s are counted as lost", c, lostS)
		}
	}
}

func TestASecondSenderIsNeitherMixedInNorTakenForTheFirst(t *testing.T) {
	for _, name := range Formats() {
		volts, r := wiretest.Signal(3000, 1), newRig(t, "format="+name, Datagrams)
		first, second := encode(t, "format="+name, volts), encode(t, "format="+name, wiretest.Signal(80000, 2))
		for i := range first {
			r.feed(first[i])
			r.feedFrom(other, second[i])
		}
		wantText(t, r.Heard().Link().Fault, "192.0.2.2:4000 also sends")
		r.feedFrom(other, second[len(first):]...)
		if wantOnClock(t, r.Heard(), volts, 0); r.Heard().Link().State != wave.NoData {
			t.Errorf("%s: %+v", name, r.Heard().Link())
		}
	}
}

func TestASecondSenderDoesNotTakeOverBetweenHeartbeats(t *testing.T) {
	r, second := newRig(t, "format=framed", Datagrams), sendBursts(t, 8)
	out, first := transmitter(t, "format=framed")
	for burst := range slices.Chunk(second, burstPackets) {
		_ = out.Heartbeat(int64(len(*first)) * rateHz / 2)
		r.feed((*first)[len(*first)-1])
		r.feedFrom(other, burst...)
		r.wait(time.Second / 2)
	}
	if wantText(t, r.Heard().Link().Fault, "192.0.2.2:4000 also sends"); len(r.Heard().Runs) > 0 {
		t.Error("the second sender's bursts were taken for the first's")
	}
}

func TestAStrayDatagramDoesNotShutOutTheDevice(t *testing.T) {
	volts := wiretest.Signal(20000, 1)
	for _, query := range []string{"format=rtp", "format=framed", "format=text", "format=serialplot"} {
		r := newRig(t, query, Datagrams)
		r.feedFrom(other, []byte("\x80\x60 is anyone there?"))
		r.feed(encode(t, query, volts)...)
		wantOnClock(t, r.close(), volts, 0)
	}
}

func TestStampsThatJitterMakeNoGaps(t *testing.T) {
	volts, r := wiretest.Signal(3000, 1), newRig(t, "format=rtp", Datagrams)
	for i, datagram := range encodeRTP(t, volts, 7, 0, 0) {
		binary.BigEndian.PutUint32(datagram[4:], uint32(i*packetFrames+i/4%3*3))
		r.feed(datagram)
	}
	wantOnClock(t, r.close(), volts, 0)
}

func TestRTPHeadersInFull(t *testing.T) {
	volts, r := wiretest.Signal(3000, 1), newRig(t, "format=rtp", Datagrams)
	for i, datagram := range encodeRTP(t, volts, 7, 0, 0) {
		var p rtp.Packet
		_ = p.Unmarshal(datagram)
		p.CSRC, p.Marker, p.Padding, p.Header.PaddingSize = []uint32{1, 2}, i == 0, true, 3
		_ = p.SetExtension(1, []byte("gain"))
		datagram, _ = p.Marshal()
		report := binary.BigEndian.AppendUint32([]byte{0x80, 200, 0, 6, 0, 0, 0, 7}, 7)
		r.feed(datagram, append(report, make([]byte, 16)...)) // RTCP on the same port
	}
	wantOnClock(t, r.close(), volts, 0)
}
