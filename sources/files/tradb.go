package files

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mewkiz/flac"
	_ "modernc.org/sqlite" // a .tradb is an SQLite database

	"panelwatch/sources/pcm"
)

// Limits on a Vallen file, whose records are each held whole while they play.
const (
	MaxRecords       = 5_000_000
	MaxRecordSamples = 1 << 24
)

// The values of a record's DataFormat.
const (
	tradbPlain = 0
	tradbFLAC  = 2
)

// record is one channel's waveform around one crossing of its threshold.
type record struct {
	id, start                    int64 // start is a frame on the sample clock
	channel, pretrigger, samples int32
	voltsPerCount                float32
	lateFrames                   float32 // how far after that frame it really starts, within half a frame either way
}

func (r record) end() int64 { return r.start + int64(r.samples) }

// openTRADB reads the transient data of a Vallen acoustic emission system.
func openTRADB(f *File) error {
	db, err := f.openDatabase()
	if err != nil {
		return err
	}
	var ticksPerS float64
	err = db.QueryRowContext(f.ctx, `SELECT Value FROM tr_globalinfo WHERE Key = 'TimeBase'`).Scan(&ticksPerS)
	if err != nil && strings.Contains(err.Error(), "no such table") {
		return errors.New("it is a database with no Vallen transient data; name the .tradb file")
	} else if err != nil || !(ticksPerS > 0) {
		return fmt.Errorf("damaged in table tr_globalinfo: it gives no TimeBase (%v); copy it again", cmp.Or[any](err, ticksPerS))
	}
	records, err := f.listRecords(db, ticksPerS)
	if err != nil {
		return err
	}
	numbers := f.numberChannels(records, nil)
	f.addIdle = func() {
		if all := slices.Concat(numbers, setUpChannels(db)); len(slices.Compact(slices.Sorted(slices.Values(all)))) <= MaxChannels {
			numbers = f.numberChannels(records, all)
		}
	}
	blob, err := db.PrepareContext(f.ctx, `SELECT DataFormat, Data FROM tr_data WHERE SetID = ?`)
	if err != nil {
		return fmt.Errorf("damaged in table tr_data: %w; copy it again", err)
	}
	f.closers = append(f.closers, blob.Close)
	events := gatherEvents(records)
	f.Events = len(events)
	f.read = func(emit func(Block) error) error {
		return playEvents(events, numbers, emit, func(r record, volts []float32) error {
			if err := loadRecord(blob, r, volts); err != nil {
				return fmt.Errorf("damaged in record %d: %w; copy it again", r.id, err)
			}
			return nil
		})
	}
	return nil
}

// openDatabase opens the file without writing to it or beside it, unless a recorder's log lies there already.
func (f *File) openDatabase() (*sql.DB, error) {
	path, err := filepath.Abs(f.Path)
	if err != nil {
		return nil, err
	}
	// writable_schema makes SQLite open a file that is shorter than its header says.
	query := "mode=ro&_pragma=writable_schema(1)&_pragma=trusted_schema(0)&_pragma=busy_timeout(5000)"
	if _, err := os.Stat(path + "-wal"); err != nil {
		query += "&immutable=1"
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query}).String())
	if err == nil {
		f.closers = append(f.closers, db.Close)
	}
	return db, err
}

// isCutOff reports whether a database is shorter than its header says.
func (f *File) isCutOff() bool {
	head := readUpTo(f.data, 0, 32)
	if len(head) < 32 {
		return true
	}
	order := byteOrder(true)
	pageSize := int64(order.Uint16(head[16:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	return pageSize*int64(order.Uint32(head[28:])) > f.data.Size()
}

func (f *File) listRecords(db *sql.DB, ticksPerS float64) ([]record, error) {
	// In a file that is cut off, taking each record's last byte shows whether it is whole.
	cutOff, probe := f.isCutOff(), "NULL"
	if cutOff {
		probe = "substr(d.Data, -1)"
		f.noteCutOff()
	}
	rows, err := db.QueryContext(f.ctx, `SELECT d.SetID, d.Time, d.Chan, d.Pretrigger, d.Samples, d.SampleRate, p.TR_mV, `+probe+`
		FROM tr_data d LEFT JOIN tr_params p ON p.ID = d.ParamID WHERE d.Samples > 0 ORDER BY d.SetID`)
	if err != nil {
		return nil, fmt.Errorf("damaged in table tr_data: %w; copy it again", err)
	}
	defer rows.Close()
	var records []record
	for rows.Next() {
		var r record
		var ticks, rateHz, millivolts float64
		err := rows.Scan(&r.id, &ticks, &r.channel, &r.pretrigger, &r.samples, &rateHz, &millivolts, new(sql.RawBytes))
		trigger := ticks / ticksPerS * rateHz
		switch f.RateHz = cmp.Or(f.RateHz, rateHz); {
		case err != nil:
			return nil, fmt.Errorf("damaged in record %d: %w; copy it again", r.id, err)
		case !(rateHz > 0 && millivolts > 0 && millivolts < 1e6 && math.Abs(trigger) < 1<<60) || r.samples <= 0:
			return nil, fmt.Errorf("damaged in record %d: its time, rate or scale is impossible; copy it again", r.id)
		case rateHz != f.RateHz:
			return nil, fmt.Errorf("record %d is sampled at %g S/s and earlier ones at %g; record at one rate", r.id, rateHz, f.RateHz)
		case r.samples > MaxRecordSamples:
			return nil, fmt.Errorf("record %d has %d samples and the limit is %d; record shorter pages", r.id, r.samples, MaxRecordSamples)
		case len(records) == MaxRecords:
			return nil, fmt.Errorf("it has more than the limit of %d records; split it", MaxRecords)
		}
		r.start, r.lateFrames = int64(math.Round(trigger))-int64(r.pretrigger), float32(trigger-math.Round(trigger))
		r.voltsPerCount = float32(millivolts / 1000)
		r.pretrigger = min(max(r.pretrigger, 0), r.samples)
		records = append(records, r)
	}
	if err := rows.Err(); err != nil && (!cutOff || len(records) == 0) {
		return nil, fmt.Errorf("damaged in table tr_data after %d records: %w; copy it again", len(records), err)
	}
	return records, nil
}

// numberChannels makes a channel, named by its number, of each that has records or is idle, and returns the numbers.
func (f *File) numberChannels(records []record, idle []int32) []int32 {
	channels := map[int32]Channel{}
	for _, number := range idle {
		channels[number] = Channel{}
	}
	for _, r := range records {
		limit, known := math.MaxInt16*r.voltsPerCount, channels[r.channel]
		if channels[r.channel] = (Channel{Samples: known.Samples + int64(r.samples), Limit: min(limit, cmp.Or(known.Limit, limit))}); len(channels) > MaxChannels {
			break // and the file is refused
		}
	}
	numbers := slices.Sorted(maps.Keys(channels))
	f.Channels = nil
	for _, number := range numbers {
		c := channels[number]
		c.Name, c.Unit, c.Finite = strconv.Itoa(int(number)), "V", true
		f.Channels = append(f.Channels, c)
	}
	return numbers
}

// setUpChannels returns the channels that were ready to record, as far as the file says.
func setUpChannels(db *sql.DB) (numbers []int32) {
	rows, err := db.Query(`SELECT DISTINCT Chan FROM tr_params WHERE Chan > 0 LIMIT ?`, MaxChannels)
	if err != nil {
		return nil
	}
	defer rows.Close()
	for number := int32(0); rows.Next() && rows.Scan(&number) == nil; {
		numbers = append(numbers, number)
	}
	return numbers
}

func loadRecord(blob *sql.Stmt, r record, volts []float32) error {
	var format int
	var data []byte
	switch err := blob.QueryRow(r.id).Scan(&format, &data); {
	case err != nil:
		return err
	case format == tradbFLAC:
		return decodeFLAC(volts, data, r.voltsPerCount)
	case format != tradbPlain:
		return fmt.Errorf("its data format, %d, is unknown", format)
	case len(data) != 2*len(volts):
		return fmt.Errorf("it has %d bytes for %d samples", len(data), len(volts))
	}
	pcm.S16LE.Decode(volts, data, r.voltsPerCount*float32(pcm.S16LE.Counts()))
	return nil
}

func decodeFLAC(volts []float32, data []byte, voltsPerCount float32) (err error) {
	defer func() {
		if recover() != nil { // the decoder panics on some damaged frames
			err = errors.New("its FLAC data is malformed")
		}
	}()
	stream, err := flac.New(bytes.NewReader(data))
	for err == nil && len(volts) > 0 {
		frame, frameErr := stream.ParseNext()
		if errors.Is(frameErr, io.EOF) {
			return fmt.Errorf("it lacks its last %d samples", len(volts))
		} else if frameErr != nil {
			return frameErr
		}
		counts := frame.Subframes[0].Samples
		counts = counts[:min(len(counts), len(volts))]
		for i, count := range counts {
			volts[i] = float32(count) * voltsPerCount
		}
		volts = volts[len(counts):]
	}
	return err
}
