package filestest

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mewkiz/flac"
	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"

	"panelwatch/internal/expect"
)

const ticksPerS = 10_000_000

// Record is one channel's waveform in a Vallen file.
type Record struct {
	Channel    int
	TriggerS   float64
	Pretrigger int
	Counts     []int16 // nil only sets the channel up
}

// pages cuts a take into records that abut, as continuous recording does.
func pages(t Take) (records []Record) {
	const frames = 4096
	for counts := range slices.Chunk(t.Counts, frames*t.Channels) {
		startS := float64(len(records)/t.Channels*frames) / t.RateHz
		for c := range t.Channels {
			records = append(records, Record{c + 1, 5 + startS, 0, column(counts, c, t.Channels)})
		}
	}
	return records
}

// TRADB returns a Vallen file of these records.
func TRADB(tb testing.TB, rateHz, voltsPerCount float64, compressed bool, records ...Record) []byte {
	path := filepath.Join(tb.TempDir(), "made.tradb")
	db, err := sql.Open("sqlite", path)
	expect.NoError(tb, err)
	db.SetMaxOpenConns(1)
	exec := func(query string, args ...any) {
		_, err := db.Exec(query, args...)
		expect.NoError(tb, err)
	}
	exec(`PRAGMA synchronous = OFF; BEGIN; CREATE TABLE tr_globalinfo (Key, Value); CREATE TABLE tr_params (ID INTEGER PRIMARY KEY, Chan INT, TR_mV REAL);
		CREATE TABLE tr_data (SetID INTEGER PRIMARY KEY, Time INT, ParamID INT, Chan INT, Pretrigger INT, SampleRate INT, Samples INT, DataFormat INT, Data BLOB)`)
	exec(`INSERT INTO tr_globalinfo VALUES ('TimeBase', ?)`, ticksPerS)
	for _, r := range records {
		exec(`INSERT OR IGNORE INTO tr_params VALUES (?1, ?1, ?2)`, r.Channel, 1000*voltsPerCount)
		if r.Counts == nil {
			continue
		}
		format, data := 0, little(r.Counts)
		if compressed {
			format, data = 2, encodeFLAC(tb, r.Counts)
		}
		exec(`INSERT INTO tr_data VALUES (NULL, ?1, ?2, ?2, ?3, ?4, ?5, ?6, ?7)`, int64(r.TriggerS*ticksPerS+0.5), r.Channel, r.Pretrigger, rateHz, len(r.Counts), format, data)
	}
	exec(`COMMIT`)
	expect.NoError(tb, db.Close())
	content, err := os.ReadFile(path)
	expect.NoError(tb, err)
	return content
}

func encodeFLAC(tb testing.TB, counts []int16) []byte {
	var out bytes.Buffer
	encoder, err := flac.NewEncoder(&out, &meta.StreamInfo{BlockSizeMin: 16, BlockSizeMax: 4096, SampleRate: 48000, NChannels: 1, BitsPerSample: 16})
	expect.NoError(tb, err)
	samples := make([]int32, len(counts))
	for i, count := range counts {
		samples[i] = int32(count)
	}
	expect.NoError(tb, encoder.WriteFrame(&frame.Frame{
		Header:    frame.Header{BlockSize: uint16(len(counts)), SampleRate: 48000, Channels: frame.ChannelsMono, BitsPerSample: 16},
		Subframes: []*frame.Subframe{{SubHeader: frame.SubHeader{Pred: frame.PredVerbatim}, Samples: samples, NSamples: len(samples)}},
	}))
	expect.NoError(tb, encoder.Close())
	return out.Bytes()
}
