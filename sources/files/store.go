package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// MaxUnpackedBytes is the most that a compressed or text file may unpack to.
const MaxUnpackedBytes = 16 << 30

// storeMemoryBytes is how much a store holds before it moves to a temporary file.
const storeMemoryBytes = 8 << 20

// store keeps what had to be inflated or parsed, so that this is done once and
// can then be read in any order.
type store struct {
	file   *File
	memory []byte
	disk   *os.File
	size   int64
	err    error // of the first write that failed
}

var errTooLarge = fmt.Errorf("it unpacks to more than the limit of %d GiB; split it, or save it as WAV", MaxUnpackedBytes>>30)

func (s *store) Write(data []byte) (int, error) {
	if s.size += int64(len(data)); s.err == nil {
		s.err = s.write(data)
	}
	if s.err != nil {
		return 0, s.err
	}
	return len(data), nil
}

func (s *store) write(data []byte) (err error) {
	switch {
	case s.file.ctx.Err() != nil:
		return s.file.ctx.Err()
	case s.size > MaxUnpackedBytes:
		return errTooLarge
	case s.size <= storeMemoryBytes:
		if int(s.size) > cap(s.memory) {
			s.memory = slices.Grow(s.memory, min(3*int(s.size), storeMemoryBytes-len(s.memory))) // append would copy it many more times
		}
		s.memory = append(s.memory, data...)
		return nil
	case s.disk == nil:
		if s.disk, err = os.CreateTemp("", "panelwatch-*"); err == nil {
			// Removed at once, so that nothing is left after a kill. Windows allows it only after Close.
			if name := s.disk.Name(); os.Remove(name) != nil {
				s.file.closers = append(s.file.closers, func() error { return os.Remove(name) })
			}
			s.file.closers = append(s.file.closers, s.disk.Close)
			_, err = s.disk.Write(s.memory)
			s.memory = nil
		}
	}
	if err == nil {
		_, err = s.disk.Write(data)
	}
	if err != nil {
		return fmt.Errorf("cannot unpack it into %s: %w; make room there, or set TMPDIR", os.TempDir(), errors.Unwrap(err))
	}
	return nil
}

func (s *store) ReadAt(dst []byte, at int64) (int, error) {
	if s.disk != nil {
		return s.disk.ReadAt(dst, at)
	}
	return copy(dst, s.memory[at:]), nil // callers are sections, which stay within what was written
}

// since returns what has been written after the store had a size.
func (s *store) since(size int64) *io.SectionReader { return io.NewSectionReader(s, size, s.size-size) }

// inflate unpacks a compressed part that starts at a byte of the file. A part that is cut off gives what it holds.
func (f *File) inflate(part io.Reader, at int64) (*io.SectionReader, error) {
	before := f.store.size
	_, err := io.Copy(&f.store, part)
	switch {
	case f.store.err != nil:
		return nil, f.store.err
	case errors.Is(err, io.ErrUnexpectedEOF):
		f.noteCutOff()
	case err != nil:
		return nil, damaged(at, "its compressed data cannot be unpacked (%v)", err)
	}
	return f.store.since(before), nil
}
