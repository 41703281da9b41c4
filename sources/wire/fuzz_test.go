package wire

import (
	"bytes"
	"hash/crc32"
	"io"
	"slices"
	"testing"
	"time"

	"panelwatch/engine/wave"
	"panelwatch/sources/files"
	"panelwatch/sources/wire/wiretest"
)

// FuzzReceiver relies on wiretest.Sink, which panics on anything that a source must not do.
func FuzzReceiver(f *testing.F) {
	volts := wiretest.Signal(40, 1)
	for i, query := range queries {
		sent := encode(f, query, volts)
		f.Add(uint8(i), uint16(len(sent[0])), uint8(1), bytes.Join(sent, nil))
	}
	f.Add(uint8(0), uint16(5), uint8(0), files.EncodeWAV(volts, channels, nil, rateHz, 8))
	f.Add(uint8(9), uint16(9), uint8(40), bytes.Repeat([]byte("a:1.5 b : nan,c:ovf\r\n"), 9))
	f.Fuzz(func(t *testing.T, which uint8, size uint16, pauseMS uint8, data []byte) {
		query := queries[int(which)%len(queries)]
		reads := slices.Collect(slices.Chunk(data, max(int(size), 1)))
		for _, link := range []Link{Datagrams, Pipe} {
			if _, err := parse(query, link); err != nil {
				continue
			}
			r := newRig(t, query, link)
			for _, read := range reads {
				if read = slices.Clone(read); link == Pipe && bytes.HasPrefix(read, framedSync) && len(read) > framedHeaderBytes+crc32.Size {
					end := len(read) - crc32.Size // a fuzzer would never get past the CRC
					le.PutUint32(read[end:], crc32.ChecksumIEEE(read[:end]))
				}
				r.feed(read)
				r.tick(time.Duration(pauseMS) * time.Millisecond)
			}
			if r.Close() == nil && r.Heard().Format.Channels == 0 {
				t.Error("it ended well, but never began")
			}
		}
	})
}

func FuzzGuess(f *testing.F) {
	for _, query := range queries {
		sent := encode(f, query, wiretest.Signal(30, 1))
		f.Add(sent[0], sent[1], sent[2])
	}
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		if options := Guess([][]byte{a, b, c}, Datagrams); options != nil {
			if _, err := Parse(options, Datagrams); err != nil {
				t.Errorf("%v cannot be used: %v", options, err)
			}
		}
	})
}

func FuzzSettings(f *testing.F) {
	for _, query := range queries {
		f.Add(query + "&channels=3&rate=2M")
	}
	f.Fuzz(func(t *testing.T, query string) {
		if _, err := parse(query, Datagrams); err != nil {
			return
		}
		r, sent := newRig(t, query, Datagrams), &packets{}
		if out, err := NewTransmitter(r.out.Settings, sent); err == nil {
			sendAll(out, 0, make([]float32, 30*out.frame))
			r.feed(*sent...)
		}
		if _ = r.Close(); r.Heard().Link().LostFrames > 0 {
			t.Errorf("a clean link lost frames: %+v", r.Heard().Link())
		}
	})
}

type discard struct{}

func (discard) Begin(wave.Format) error { return nil }
func (discard) Samples(wave.Block)      {}
func (discard) Break()                  {}
func (discard) Link(wave.Link)          {}

var benchmarked = []string{
	"format=pcm", "format=pcm&sample=f32le", "format=rtp", "format=rtp&sample=L24",
	"format=text", "format=text&sample=s16", "format=serialplot&checksum=1", "format=framed",
}

// BenchmarkDecode takes ten seconds of full packets at 200 kS/s through a new receiver.
func BenchmarkDecode(b *testing.B) {
	volts := slices.Repeat(wiretest.Signal(20000, 1), 100)
	for _, query := range benchmarked {
		b.Run(query, func(b *testing.B) {
			out, sent := transmitter(b, query+"&rate=200k")
			_ = out.Send(wave.Block{Volts: volts})
			s := settings(b, query+"&rate=200k", Datagrams)
			b.ReportAllocs()
			for b.Loop() {
				now := time.Now()
				r, _ := NewReceiver(s, discard{}, now)
				for i, packet := range *sent {
					if r.Receive(packet, device); i%16 == 0 {
						now = now.Add(5 * time.Millisecond)
						_ = r.Tick(now)
					}
				}
				if err := r.Close(); err != nil || r.out.next != int64(len(volts)/channels) {
					b.Fatal(r.out.next, err)
				}
			}
			b.ReportMetric(float64(b.N*len(volts))/b.Elapsed().Seconds()/1e6, "Msamples/s")
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	volts := wiretest.Signal(20000, 1)
	for _, query := range benchmarked {
		b.Run(query, func(b *testing.B) {
			out, _ := NewTransmitter(settings(b, query, Datagrams), io.Discard)
			for b.Loop() {
				_ = out.Send(wave.Block{Volts: volts})
			}
			b.ReportMetric(float64(b.N*len(volts))/b.Elapsed().Seconds()/1e6, "Msamples/s")
		})
	}
}
