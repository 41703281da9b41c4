package wire

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"panelwatch/sources/pcm"
)

// Sample is the type of one value. A converter's bits may fill only the low
// end of their bytes, as 12 do of 16.
type Sample struct {
	pcm.Encoding
	Bits int
}

var sampleName = regexp.MustCompile(`^([suf])(\d\d?)(le|be)?$`)

// parseSample reads a name such as s16le, u12, f32be or, as RTP has it, L24.
func parseSample(name string, bigEndian bool) (Sample, error) {
	spelt := strings.ToLower(name)
	if spelt == "l16" || spelt == "l24" {
		spelt = "s" + spelt[1:] + "be"
	}
	if parts := sampleName.FindStringSubmatch(spelt); parts != nil {
		bits, _ := strconv.Atoi(parts[2])
		if s, ok := newSample(pcm.Kind(parts[1][0]), bits, parts[3] == "be" || parts[3] == "" && bigEndian); ok {
			return s, nil
		}
	}
	return Sample{}, fmt.Errorf("sample=%q is no sample type; use s, u or f with the bits and le or be, as in s16le, u12, s24be or f32le", name)
}

func newSample(kind pcm.Kind, bits int, bigEndian bool) (Sample, bool) {
	s := Sample{pcm.Encoding{Kind: kind, Bytes: (bits + 7) / 8, BigEndian: bigEndian}, bits}
	if kind == pcm.Float {
		return s, bits == 32 || bits == 64
	}
	return s, bits >= 8 && bits <= 32 && s.Valid()
}

// String returns the name that sample= takes.
func (s Sample) String() string {
	return strings.Replace(s.Encoding.String(), strconv.Itoa(8*s.Bytes), strconv.Itoa(s.Bits), 1)
}

// isCounts reports whether values are a converter's integers.
func (s Sample) isCounts() bool { return s.Kind == pcm.Signed || s.Kind == pcm.Unsigned }

// counts returns how many counts make full scale, and the count that stands for zero.
func (s Sample) counts() (fullScale, zero float64) {
	fullScale = math.Ldexp(1, s.Bits-1)
	if s.Kind == pcm.Unsigned {
		zero = fullScale
	}
	return fullScale, zero
}

// decode fills dst from src. Unit is the volts of full scale, or of a float's 1.
func (s Sample) decode(dst []float32, src []byte, unit float32) {
	if s.Kind == pcm.Float {
		s.Decode(dst, src, 1)
		for i := range dst {
			dst[i] *= unit
		}
		return
	}
	spare := float32(int(1) << (8*s.Bytes - s.Bits))
	if s.Kind == pcm.Signed || spare == 1 {
		s.Decode(dst, src, unit*spare)
		return
	}
	s.Kind = pcm.Signed
	s.Decode(dst, src, unit*spare)
	for i := range dst {
		dst[i] -= unit
	}
}

// append is the inverse of decode.
func (s Sample) append(dst []byte, volts []float32, unit float32) []byte {
	if s.isCounts() && s.Bits == 8*s.Bytes {
		return s.Append(dst, volts, unit)
	}
	container := s.Encoding
	if s.isCounts() {
		container.Kind = pcm.Signed
	}
	for _, v := range volts {
		dst = container.Append(dst, []float32{float32(s.value(v, unit))}, float32(container.Counts()))
	}
	return dst
}

// value returns the number that stands for a voltage: a count, or a multiple of unit.
func (s Sample) value(volts, unit float32) float64 {
	share := float64(volts) / float64(unit)
	if !s.isCounts() {
		return share
	}
	fullScale, zero := s.counts()
	return min(max(math.RoundToEven(share*fullScale), -fullScale), fullScale-1) + zero
}
