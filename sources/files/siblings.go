package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// channelInName finds a channel's number in names such as F0001CH2.CSV, C2Trace00001.txt and hit_ch2.wav.
var channelInName = regexp.MustCompile(`(?i)^(.*ch(?:an|annel)?[ _-]?|(?:.*[^a-z])?c)(\d{1,2})(\D.*)$`)

// OpenWhole is Open for analysis. Some scopes write a file a channel, so a file
// of one channel is joined by those whose names differ only in that channel's number.
func OpenWhole(ctx context.Context, path string) (*File, error) {
	named, err := Open(ctx, path)
	if err != nil || len(named.Channels) > 1 {
		return named, err
	}
	paths, numbers := siblings(path)
	if len(paths) < 2 {
		return named, nil
	}
	f := &File{Path: path, Format: named.Format, RateHz: named.RateHz, ctx: ctx}
	f.closers = append(f.closers, func() error { named.Close(); return nil })
	var parts []*File
	for _, sibling := range paths {
		part := named
		if filepath.Base(sibling) != filepath.Base(path) {
			if part, err = Open(ctx, sibling); err != nil {
				break
			}
			f.closers = append(f.closers, func() error { part.Close(); return nil })
		}
		if len(part.Channels) > 1 || part.Channels[0].Samples != named.Channels[0].Samples {
			err = fmt.Errorf("%s and %s are named as channels of one capture but differ in size; save them again, or move one away", path, sibling)
			break
		}
		part.Channels[0].RateHz = part.RateHz
		parts, f.Channels, f.Notes = append(parts, part), append(f.Channels, part.Channels[0]), append(f.Notes, part.Notes...)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	if f.Channels[0].Name == f.Channels[1].Name {
		for c, number := range numbers {
			f.Channels[c].Name = strconv.Itoa(number)
		}
	}
	f.read = func(emit func(Block) error) error { return readSideBySide(parts, emit) }
	return f, nil
}

// Captures drops the paths that OpenWhole joins to an earlier one, so that no hit plays twice.
func Captures(ctx context.Context, paths []string) []string {
	joinedTo := map[string]string{}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		if first, found := joinedTo[filepath.Clean(path)]; found {
			return first != path
		}
		if set, _ := siblings(path); len(set) > 1 {
			if f, err := Open(ctx, path); err == nil {
				for _, sibling := range set {
					if len(f.Channels) == 1 {
						joinedTo[sibling] = path
					}
				}
				f.Close()
			}
		}
		return false
	})
}

// siblings returns the files of one capture, in the order of their channels' numbers.
func siblings(path string) (paths []string, numbers []int) {
	own := channelInName.FindStringSubmatch(filepath.Base(path))
	if own == nil {
		return nil, nil
	}
	for number := range 100 {
		for _, spelling := range slices.Compact([]string{fmt.Sprint(number), fmt.Sprintf("%02d", number)}) {
			sibling := filepath.Join(filepath.Dir(path), own[1]+spelling+own[3])
			if _, err := os.Stat(sibling); err == nil {
				paths, numbers = append(paths, sibling), append(numbers, number)
			}
		}
	}
	return paths, numbers
}

// readSideBySide interleaves files of one channel each.
func readSideBySide(parts []*File, emit func(Block) error) error {
	errs, stopped := make([]error, len(parts)), errors.New("stopped")
	nexts := make([]func() (Block, bool), len(parts))
	for c, part := range parts {
		next, stop := iter.Pull(func(yield func(Block) bool) {
			errs[c] = part.read(func(b Block) error {
				if !yield(b) {
					return stopped
				}
				return nil
			})
		})
		defer stop()
		nexts[c] = next
	}
	var joined Block
	for {
		for c, next := range nexts {
			b, _ := next()
			if c == 0 {
				n := len(b.Values) * len(parts)
				joined = Block{b.Start, slices.Grow(joined.Values[:0], n)[:n]}
			}
			if errs[c] != nil || b.Start != joined.Start || len(b.Values)*len(parts) != len(joined.Values) {
				return fmt.Errorf("with %s: %w", parts[c].Path, cmp.Or(errs[c], errors.New("their times differ; save all channels of one capture")))
			}
			for i, v := range b.Values {
				joined.Values[i*len(parts)+c] = v
			}
		}
		if len(joined.Values) == 0 {
			return nil
		}
		if err := emit(joined); err != nil {
			return err
		}
	}
}
