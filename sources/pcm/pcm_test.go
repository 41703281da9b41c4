package pcm_test

import (
	"slices"
	"testing"

	"panelwatch/sources/pcm"
)

func TestEncodings(t *testing.T) {
	// Each is 2 V and −4 V, of 4 V full scale.
	for name, stored := range map[string]string{
		"s8": "\x40\x80", "u8": "\xc0\x00", "s16le": "\x00\x40\x00\x80", "s16be": "\x40\x00\x80\x00", "u16le": "\x00\xc0\x00\x00",
		"s24le": "\x00\x00\x40\x00\x00\x80", "s24be": "\x40\x00\x00\x80\x00\x00", "s32le": "\x00\x00\x00\x40\x00\x00\x00\x80",
		"f32le": "\x00\x00\x00\x40\x00\x00\x80\xc0", "f64be": "\x40\x00\x00\x00\x00\x00\x00\x00\xc0\x10\x00\x00\x00\x00\x00\x00",
	} {
		e, err := pcm.Parse(name)
		if err != nil || e.String() != name {
			t.Fatalf("%s: got %v, %v", name, e, err)
		}
		const repeats = 11 // past any unrolled loop
		want, bytes := slices.Repeat([]float32{2, -4}, repeats), slices.Repeat([]byte(stored), repeats)
		got := make([]float32, len(want))
		if e.Decode(got, bytes, 4); !slices.Equal(got, want) || !slices.Equal(e.Append(nil, want, 4), bytes) {
			t.Errorf("%s: decoded %v, encoded % x", name, got, e.Append(nil, want[:2], 4))
		}
		if e.Decode(got[:1], e.Append(nil, []float32{9}, 4), 1); e.Kind != pcm.Float && got[0] != e.Peak() {
			t.Errorf("%s: clips at %g, not %g", name, got[0], e.Peak())
		}
	}
	for _, name := range []string{"", "le", "s12", "f16", "x16"} {
		if _, err := pcm.Parse(name); err == nil {
			t.Errorf("%q is accepted", name)
		}
	}
}
