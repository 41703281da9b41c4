package wire

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Limits on a stream. They are checked before anything is allocated.
const (
	MaxChannels = 64
	MaxRateHz   = 1e8
)

// Link is how bytes travel, which decides what silence and loss can mean.
type Link int

// The kinds of link.
const (
	Serial    Link = iota // bytes, which may be damaged or lost
	Datagrams             // packets from anyone, which may be lost, repeated or reordered
	Pipe                  // bytes, never lost, at any pace
)

// Settings say what to expect on a link.
type Settings struct {
	Origin         string // the URL, as the user gave it
	Link           Link
	Channels       int     // 0 if not stated
	RateHz         float64 // 0 if not stated
	Sample         Sample  // zero for text that is in volts
	FullScaleVolts float64
	Names          []string // of the channels, which only text can carry; nil if they have none

	format     format
	scaleVolts float64 // of a value of 1 in text or floats; 0 if not stated
	frame      plotFrame

	assumedChannels int
	assumedRateHz   float64
}

// Parse reads a URL's options, whose names are in lower case.
func Parse(options map[string]string, link Link) (Settings, error) {
	s := Settings{Link: link, FullScaleVolts: 1}
	name, names := options["format"], strings.Join(Formats(), ", ")
	if link == Pipe {
		name = cmp.Or(name, pcmFormat.name)
	}
	var ok bool
	switch s.format, ok = formatNamed(name); {
	case name == "":
		return s, fmt.Errorf("it names no format; add ?format= with one of %s, or see what arrives with 'panelwatch inspect'", names)
	case !ok:
		return s, fmt.Errorf("format=%q is unknown; use one of %s", name, names)
	case s.format.identify != nil && link != Datagrams:
		return s, fmt.Errorf("format=%s travels only over UDP; use format=framed", s.format.name)
	}
	known := append([]string{"format", "channels", "rate", "sample", "scale"}, s.format.options...)
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(known, key) {
			return s, fmt.Errorf("format=%s has no option %q; it takes %s", s.format.name, key, strings.Join(known[1:], ", "))
		}
	}
	return s, cmp.Or(s.parseLayout(options), s.parseFrame(options))
}

func (s *Settings) parseLayout(options map[string]string) (err error) {
	if text, ok := options["channels"]; ok {
		if s.Channels, _ = strconv.Atoi(text); s.Channels < 1 || s.Channels > MaxChannels {
			return fmt.Errorf("channels=%q is not a whole number from 1 to %d", text, MaxChannels)
		}
	}
	if text, ok := options["rate"]; ok {
		if s.RateHz, err = ParseRate(text); err != nil {
			return fmt.Errorf("rate=%w", err)
		}
	}
	if name := cmp.Or(options["sample"], s.format.sample); name != "" {
		if s.Sample, err = parseSample(name, strings.HasSuffix(s.format.sample, "be")); err != nil {
			return err
		}
	}
	if text, ok := options["scale"]; ok {
		if s.scaleVolts, _ = strconv.ParseFloat(text, 64); !(s.scaleVolts >= 1e-12 && s.scaleVolts <= 1e6) {
			return fmt.Errorf("scale=%q is not the volts that a value of 1 stands for; write it like 1 or 0.001", text)
		}
		if options["sample"] != "" && s.Sample.isCounts() || s.Sample.isCounts() && !s.format.describes {
			return errors.New("scale= is for text and floats; integers are fractions of full_scale_volts in panel.toml")
		}
	}
	return nil
}

func (s *Settings) parseFrame(options map[string]string) (err error) {
	sync := cmp.Or(options["sync"], "AABB")
	s.frame.sync, err = hex.DecodeString(strings.NewReplacer(" ", "", "0x", "", "0X", "").Replace(sync))
	if err != nil || len(s.frame.sync) == 0 || len(s.frame.sync) > 16 {
		return fmt.Errorf("sync=%q is not 1 to 16 bytes in hex; write it like AABB", sync)
	}
	size := strings.ToLower(cmp.Or(options["size"], "byte"))
	if s.frame.sizeBytes = slices.Index([]string{"byte", "word"}, size) + 1; s.frame.sizeBytes == 0 {
		if s.frame.fixedBytes, _ = strconv.Atoi(size); s.frame.fixedBytes < 1 || s.frame.fixedBytes > 0xFFFF {
			return fmt.Errorf("size=%q is not byte, word, or the bytes of samples in every frame, up to 65535", size)
		}
	}
	if s.frame.checksum, err = strconv.ParseBool(cmp.Or(options["checksum"], "false")); err != nil {
		return fmt.Errorf("checksum=%q is not true or false", options["checksum"])
	}
	return nil
}

// ParseRate reads frames a second, such as 200000, 200k or 2M.
func ParseRate(text string) (float64, error) {
	rateHz, _ := strconv.ParseFloat(strings.NewReplacer("k", "e3", "K", "e3", "M", "e6").Replace(text), 64)
	if !(rateHz >= 1 && rateHz <= MaxRateHz) {
		return 0, fmt.Errorf("%q is not a sample rate up to 100M; write it like 200000 or 200k", text)
	}
	return rateHz, nil
}

// Format returns the format's name.
func (s Settings) Format() string { return s.format.name }

// Assume gives the channels and rate to use where neither the URL nor the stream says.
func (s *Settings) Assume(channels int, rateHz float64) {
	s.assumedChannels, s.assumedRateHz = channels, rateHz
}

// assumed returns the settings with the assumptions filled in.
func (s Settings) assumed() Settings {
	s.Channels, s.RateHz = cmp.Or(s.Channels, s.assumedChannels), cmp.Or(s.RateHz, s.assumedRateHz)
	return s
}

func (s Settings) frameBytes() int { return s.Channels * s.Sample.Bytes }

// unit returns the volts of an integer's full scale, or of a value of 1.
func (s Settings) unit() float32 {
	switch {
	case s.Sample.isCounts():
		return float32(s.FullScaleVolts)
	case s.format.name == textFormat.name:
		return float32(cmp.Or(s.scaleVolts, 1))
	}
	return float32(cmp.Or(s.scaleVolts, s.FullScaleVolts))
}

// BytesPerSecond returns about how much the samples take, or 0 if that is not known.
func (s Settings) BytesPerSecond() float64 {
	s = s.assumed()
	return s.RateHz * float64(s.frameBytes())
}
