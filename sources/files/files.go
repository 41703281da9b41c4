// Package files reads the recordings that instruments save, a block at a
// time, and writes WAV. Each format has a file here and a line in formats.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panelwatch/sources/table"
)

// Limits on what a file may declare. They are checked before anything is allocated.
const (
	MaxChannels = 256
	MaxRateHz   = 1e13
	MaxSamples  = 1 << 40 // in one array
)

// maxColumns allows each channel a time column and a few of settings.
const maxColumns = 4 * MaxChannels

// LargestValue is the magnitude from which a value is a mark of over range, as SCPI's 9.9E37 is.
const LargestValue = 1e15

// blockSamples is the size of a block, small enough to stay in the processor's cache.
const blockSamples = 1 << 14

// format is one kind of file.
type format struct {
	name       string
	extensions []string
	magic      []string // any of these starts the file; without one, its extension decides
	open       func(*File) error
}

var formats = []format{
	{"WAV", []string{".wav", ".wave", ".rf64", ".bwf"}, []string{"RIFF", "RIFX", "RF64", "BW64"}, openWAV},
	{"TDMS", []string{".tdms"}, []string{"TDSm"}, openTDMS},
	{"MAT", []string{".mat"}, []string{"MATLAB 5.0 MAT", "MATLAB 7.3 MAT"}, openMAT},
	{"NumPy", []string{".npy"}, []string{npyMagic}, openNPY},
	{"NumPy archive", []string{".npz"}, []string{"PK\x03\x04"}, openNPZ},
	{"Vallen", []string{".tradb"}, []string{"SQLite format 3"}, openTRADB},
	{"LVM", []string{".lvm"}, []string{lvmMagic}, openLVM},
	{"table", []string{".csv", ".tsv", ".txt", ".dat", ".asc"}, nil, openText}, // last, as it takes whatever is left
}

// File is an open recording.
type File struct {
	Path     string
	Format   string
	RateHz   float64 // 0 if the file states none; the highest if channels differ
	Channels []Channel
	Events   int      // how many separate stretches of time it holds; 0 means one
	Notes    []string // what a user should know, such as that the file was cut off

	ctx     context.Context
	data    *io.SectionReader
	store   store
	read    func(emit func(Block) error) error
	addIdle func()  // see AddIdleChannels
	ranges  []Range // once surveyed
	closers []func() error
}

// Channel describes one channel's values.
type Channel struct {
	Name      string  // empty if the file gives none
	Unit      string  // "V" for any voltage, which is converted; empty if the file gives none
	Samples   int64   // how many it holds
	RateHz    float64 // 0 if it is the file's
	StartS    float64 // the time of its first sample, by its own time column
	Zero      float32 // the value that stands for 0 V
	FullScale float32 // how far from Zero the panel's full scale is; 0 if values are volts
	Limit     float32 // how far from Zero the converter clips; 0 if not known
	Finite    bool    // values are a converter's integers, so none is missing or over range
	Unusable  string  // why it can be described but not analysed, with the remedy
}

// Block is a run of frames, interleaved, which the receiver may change but not
// keep. NaN marks a missing sample, and LargestValue or more one that is over range.
type Block struct {
	Start  int64 // the first frame; a jump forward is a gap
	Values []float32
}

// Open reads a file's header. The context covers all work on the file.
func Open(ctx context.Context, path string) (*File, error) {
	f := &File{Path: path, ctx: ctx}
	f.store.file = f
	var err error
	if f.data, err = f.openPath(path); err != nil {
		return nil, err
	}
	if err := f.start(); err != nil {
		f.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// openPath opens a file that stays open as long as f does.
func (f *File) openPath(path string) (*io.SectionReader, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not an ordinary file; name a recording, give a port as serial://PATH?format=..., or pipe a stream to -", path)
	}
	var disk *os.File
	if err == nil {
		disk, err = os.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check the path", path, errors.Unwrap(err))
	}
	f.closers = append(f.closers, disk.Close)
	return io.NewSectionReader(disk, 0, info.Size()), nil
}

func (f *File) start() error {
	if f.data.Size() == 0 {
		return errors.New("the file is empty; save or copy it again")
	}
	head := string(readUpTo(f.data, 0, 32))
	i := slices.IndexFunc(formats, func(format format) bool {
		return slices.ContainsFunc(format.magic, func(magic string) bool { return strings.HasPrefix(head, magic) })
	})
	if i < 0 {
		i = byExtension(f.Path)
	}
	if i < 0 {
		i = len(formats) - 1
	}
	f.Format = formats[i].name
	if err := formats[i].open(f); err != nil {
		return err
	}
	if !(f.RateHz >= 0 && f.RateHz <= MaxRateHz) {
		return fmt.Errorf("its sample rate, %g S/s, is not between 0 and %g; export it again", f.RateHz, MaxRateHz)
	}
	return checkChannels(len(f.Channels))
}

func byExtension(path string) int {
	extension := strings.ToLower(filepath.Ext(path))
	return slices.IndexFunc(formats, func(format format) bool { return slices.Contains(format.extensions, extension) })
}

// IsRecording reports whether a file's name ends as a recording's does. Notes
// are saved as .txt too, so such a file must also hold a table.
func IsRecording(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), ".txt") {
		return byExtension(path) >= 0
	}
	f := &File{}
	defer f.Close()
	data, err := f.openPath(path)
	if err != nil {
		return true // so that the user hears why
	}
	h, err := readHead(table.NewScanner(data))
	return err != nil || h.commonestShape() != ""
}

// Read passes every block to emit, from the start, and stops at emit's first error.
func (f *File) Read(emit func(Block) error) error {
	var stopped error
	err := f.read(func(b Block) error {
		if stopped = f.ctx.Err(); stopped == nil {
			stopped = emit(b)
		}
		return stopped
	})
	if err == nil || stopped != nil {
		return stopped
	}
	return fmt.Errorf("%s: %w", f.Path, err)
}

// AddIdleChannels adds the channels that were set up but recorded nothing, as
// silent ones, and reports whether there were any.
func (f *File) AddIdleChannels() bool {
	before := len(f.Channels)
	if f.addIdle != nil {
		f.addIdle()
	}
	return len(f.Channels) > before
}

// Close releases the file.
func (f *File) Close() {
	for _, release := range slices.Backward(f.closers) {
		_ = release() // nothing was written
	}
}

// Names returns the channels' names, or nil if the file gives none.
func (f *File) Names() []string {
	names := make([]string, len(f.Channels))
	for i, channel := range f.Channels {
		names[i] = strings.ToValidUTF8(channel.Name, "\uFFFD")
	}
	if strings.Join(names, "") == "" {
		return nil
	}
	return names
}

func (f *File) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(f.Notes, note) {
		f.Notes = append(f.Notes, note)
	}
}

// noteCutOff says that the recording stops short of what its header promises.
func (f *File) noteCutOff() {
	f.notef("the recording is cut off at byte %d; what comes before is read", f.data.Size())
}

func checkChannels[T int | int64](count T) error {
	switch {
	case count <= 0:
		return errors.New("it holds no channel of samples; export the waveforms as numbers")
	case count > MaxChannels:
		return fmt.Errorf("it has %d channels and the limit is %d; export only the sensors' channels", count, MaxChannels)
	}
	return nil
}

// damaged describes a fault at a place in a binary file.
func damaged(at int64, format string, args ...any) error {
	return fmt.Errorf("damaged at byte %d: %s; export or copy it again", at, fmt.Sprintf(format, args...))
}

// readUpTo returns the n bytes at an offset, or as many of them as there are.
func readUpTo(data *io.SectionReader, at, n int64) []byte {
	buffer := make([]byte, max(0, min(n, data.Size()-at)))
	got, _ := data.ReadAt(buffer, at)
	return buffer[:got]
}
