package pcm

import (
	"encoding/binary"
	"math"
)

// Decode fills dst from the start of src. Integers become fractions of
// fullScale. Floats pass as they are, so they may be NaN or infinite.
func (e Encoding) Decode(dst []float32, src []byte, fullScale float32) {
	src = src[:len(dst)*e.Bytes]
	step := fullScale / float32(e.Counts())
	switch {
	case e == S16LE:
		decodeS16LE(dst, src, step)
	case e == Encoding{Signed, 2, true}:
		for i := range dst {
			dst[i] = float32(int16(binary.BigEndian.Uint16(src[2*i:]))) * step
		}
	case e == F32LE:
		decodeF32LE(dst, src)
	case e == Encoding{Signed, 3, false}:
		decodeS24LE(dst, src, step)
	case e == Encoding{Signed, 4, false}:
		decodeS32LE(dst, src, step)
	case e == Encoding{Float, 8, false}:
		for i := range dst {
			dst[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(src[8*i : 8*i+8])))
		}
	case e.Kind == Float:
		for i := range dst {
			dst[i] = float32(e.Value(src[i*e.Bytes:]))
		}
	default:
		var offset uint64
		if e.Kind == Unsigned {
			offset = 1 << 63
		}
		spare := uint(64-8*e.Bytes) & 63
		for i := range dst {
			dst[i] = float32(int64(e.leftAligned(src[i*e.Bytes:])^offset)>>spare) * step
		}
	}
}

// These are unrolled because long recordings spend their time in them.

func decodeS16LE(dst []float32, src []byte, step float32) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		d, s := (*[8]float32)(dst[i:i+8]), (*[16]byte)(src[2*i:2*i+16])
		d[0] = float32(int16(binary.LittleEndian.Uint16(s[0:]))) * step
		d[1] = float32(int16(binary.LittleEndian.Uint16(s[2:]))) * step
		d[2] = float32(int16(binary.LittleEndian.Uint16(s[4:]))) * step
		d[3] = float32(int16(binary.LittleEndian.Uint16(s[6:]))) * step
		d[4] = float32(int16(binary.LittleEndian.Uint16(s[8:]))) * step
		d[5] = float32(int16(binary.LittleEndian.Uint16(s[10:]))) * step
		d[6] = float32(int16(binary.LittleEndian.Uint16(s[12:]))) * step
		d[7] = float32(int16(binary.LittleEndian.Uint16(s[14:]))) * step
	}
	for ; i < len(dst); i++ {
		dst[i] = float32(int16(binary.LittleEndian.Uint16(src[2*i:]))) * step
	}
}

func decodeS24LE(dst []float32, src []byte, step float32) {
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		d, s := (*[4]float32)(dst[i:i+4]), (*[12]byte)(src[3*i:3*i+12])
		d[0] = float32(int32(binary.LittleEndian.Uint32(s[0:]))<<8>>8) * step
		d[1] = float32(int32(binary.LittleEndian.Uint32(s[2:]))>>8) * step
		d[2] = float32(int32(binary.LittleEndian.Uint32(s[5:]))>>8) * step
		d[3] = float32(int32(binary.LittleEndian.Uint32(s[8:]))>>8) * step
	}
	for ; i < len(dst); i++ {
		dst[i] = float32(int32(int8(src[3*i+2]))<<16|int32(binary.LittleEndian.Uint16(src[3*i:]))) * step
	}
}

func decodeS32LE(dst []float32, src []byte, step float32) {
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		d, s := (*[4]float32)(dst[i:i+4]), (*[16]byte)(src[4*i:4*i+16])
		d[0] = float32(int32(binary.LittleEndian.Uint32(s[0:]))) * step
		d[1] = float32(int32(binary.LittleEndian.Uint32(s[4:]))) * step
		d[2] = float32(int32(binary.LittleEndian.Uint32(s[8:]))) * step
		d[3] = float32(int32(binary.LittleEndian.Uint32(s[12:]))) * step
	}
	for ; i < len(dst); i++ {
		dst[i] = float32(int32(binary.LittleEndian.Uint32(src[4*i:]))) * step
	}
}

func decodeF32LE(dst []float32, src []byte) {
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		d, s := (*[4]float32)(dst[i:i+4]), (*[16]byte)(src[4*i:4*i+16])
		d[0] = math.Float32frombits(binary.LittleEndian.Uint32(s[0:]))
		d[1] = math.Float32frombits(binary.LittleEndian.Uint32(s[4:]))
		d[2] = math.Float32frombits(binary.LittleEndian.Uint32(s[8:]))
		d[3] = math.Float32frombits(binary.LittleEndian.Uint32(s[12:]))
	}
	for ; i < len(dst); i++ {
		dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
	}
}

// Value returns the number that the first sample of src holds, unscaled.
func (e Encoding) Value(src []byte) float64 {
	bits, spare := e.leftAligned(src), uint(64-8*e.Bytes)&63
	switch {
	case e.Kind == Signed:
		return float64(int64(bits) >> spare)
	case e.Kind == Unsigned:
		return float64(bits >> spare)
	case e.Bytes == 4:
		return float64(math.Float32frombits(uint32(bits >> 32)))
	}
	return math.Float64frombits(bits)
}

// leftAligned returns the first sample's bits at the top of a word.
func (e Encoding) leftAligned(src []byte) uint64 {
	if len(src) < 8 {
		var padded [8]byte
		copy(padded[:], src)
		src = padded[:]
	}
	spare := uint(64-8*e.Bytes) & 63
	if e.BigEndian {
		return binary.BigEndian.Uint64(src) >> spare << spare
	}
	return binary.LittleEndian.Uint64(src) << spare
}

// Append is the inverse of Decode. Integers are rounded, and clip at full scale.
func (e Encoding) Append(dst []byte, src []float32, fullScale float32) []byte {
	counts := e.Counts()
	perUnit, top := counts/float64(fullScale), min(counts-1, math.Nextafter(counts, 0))
	for _, sample := range src {
		var bits uint64
		switch {
		case e.Kind != Float:
			level := math.RoundToEven(float64(sample) * perUnit)
			if level > top {
				level = top
			} else if level < -counts {
				level = -counts
			}
			if bits = uint64(int64(level)); e.Kind == Unsigned {
				bits += uint64(counts)
			}
		case e.Bytes == 4:
			bits = uint64(math.Float32bits(sample))
		default:
			bits = math.Float64bits(float64(sample))
		}
		for i := range e.Bytes {
			if e.BigEndian {
				i = e.Bytes - 1 - i
			}
			dst = append(dst, byte(bits>>(8*i)))
		}
	}
	return dst
}
