// Package pcm converts between binary samples and float32, for files and streams alike.
package pcm

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Kind is how a sample's bits stand for a number.
type Kind byte

// The kinds of sample, by their letters in an encoding's name.
const (
	Signed   Kind = 's'
	Unsigned Kind = 'u' // offset binary: mid-scale is zero
	Float    Kind = 'f'
)

// Encoding is the layout of one sample.
type Encoding struct {
	Kind      Kind
	Bytes     int
	BigEndian bool
}

// The commonest encodings.
var (
	S16LE = Encoding{Kind: Signed, Bytes: 2}
	F32LE = Encoding{Kind: Float, Bytes: 4}
)

// Parse reads a name such as s16le, u8, s24be or f32le. Little-endian is the default.
func Parse(name string) (Encoding, error) {
	rest, bigEndian := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(name), "le"), "be")
	if rest != "" {
		bits, _ := strconv.Atoi(rest[1:])
		if e := (Encoding{Kind(rest[0]), bits / 8, bigEndian}); bits%8 == 0 && e.Valid() {
			return e, nil
		}
	}
	return Encoding{}, fmt.Errorf("unknown sample type %q: use s8, u8, s16le, u16le, s24le, s32le, f32le or f64le, or be for le", name)
}

// String returns the name that Parse reads.
func (e Encoding) String() string {
	name := fmt.Sprintf("%c%d", e.Kind, 8*e.Bytes)
	switch {
	case e.Bytes == 1:
		return name
	case e.BigEndian:
		return name + "be"
	}
	return name + "le"
}

// Valid reports whether samples of this encoding can be converted.
func (e Encoding) Valid() bool {
	if e.Kind == Float {
		return e.Bytes == 4 || e.Bytes == 8
	}
	return (e.Kind == Signed || e.Kind == Unsigned) && e.Bytes >= 1 && e.Bytes <= 8
}

// Counts returns an integer encoding's full scale in counts: 32,768 for 16 bits.
func (e Encoding) Counts() float64 { return math.Ldexp(1, 8*e.Bytes-1) }

// Peak returns the greatest positive sample as a fraction of full scale. A
// sample of that magnitude has clipped.
func (e Encoding) Peak() float32 {
	if e.Kind == Float {
		return 1
	}
	return float32(1 - 1/e.Counts())
}
