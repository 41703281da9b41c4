// Package live reads and writes streams over serial ports, UDP and standard
// input, and reconnects when a device is unplugged. Package wire decodes them.
package live

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"panelwatch/sources/wire"
)

// Stdin is how a URL for standard input starts.
const Stdin = "stdin://"

const defaultBaud = 115200

// Address is where a stream comes from or goes to.
type Address struct {
	URL     string
	Link    wire.Link
	Options map[string]string // what is left for package wire

	place string     // a port's path, or host:port
	baud  int        // of a serial port
	from  netip.Addr // the only host to take datagrams from, if valid
}

// ParseAddress reads udp://HOST:PORT, serial://PORT, stdin:// or -, each with ?options.
func ParseAddress(spec string) (*Address, error) {
	a := &Address{URL: spec, Options: map[string]string{}}
	if err := a.parse(); err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	return a, nil
}

func (a *Address) parse() error {
	place, query, _ := strings.Cut(a.URL, "?")
	values, err := url.ParseQuery(query)
	if err != nil {
		return errors.New("its options cannot be read; write them like ?format=pcm&rate=200000")
	}
	for key, given := range values {
		if key = strings.ToLower(strings.TrimSpace(key)); len(given) > 1 || a.Options[key] != "" {
			return fmt.Errorf("it gives %q twice; give each option once", key)
		}
		a.Options[key] = strings.TrimSpace(given[0])
	}
	scheme, place, _ := strings.Cut(place, "://")
	switch a.place = place; strings.ToLower(scheme) {
	case "-", "stdin":
		a.Link = wire.Pipe
		return nil
	case "serial":
		a.Link = wire.Serial
		return a.parseSerial()
	case "rtp":
		a.Options["format"] = cmp.Or(a.Options["format"], "rtp")
		fallthrough
	case "udp":
		a.Link = wire.Datagrams
		return a.parseUDP()
	}
	return errors.New("it is no kind of stream that is known; use udp://HOST:PORT, serial:///dev/PORT, serial://COM3 or - for standard input")
}

// take removes an option that belongs to the transport.
func (a *Address) take(key string) string {
	defer delete(a.Options, key)
	return a.Options[key]
}

func (a *Address) parseSerial() error {
	if name := strings.TrimPrefix(a.place, "/"); strings.HasPrefix(strings.ToUpper(name), "COM") {
		a.place = name
	} else if strings.HasPrefix(a.place, "dev/") {
		a.place = "/" + a.place
	}
	if a.place == "" {
		return errors.New("it names no port; write serial:///dev/ttyACM0 or serial://COM3, and list them with 'panelwatch inspect'")
	}
	baud := cmp.Or(a.take("baud"), strconv.Itoa(defaultBaud))
	if a.baud, _ = strconv.Atoi(baud); a.baud < 1 || a.baud > 1e9 {
		return fmt.Errorf("baud=%q is not a whole number of bits a second, such as 921600", baud)
	}
	return nil
}

func (a *Address) parseUDP() error {
	a.place = strings.Trim(a.place, "@/")
	_, port, err := net.SplitHostPort(a.place)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return errors.New("it names no port from 1 to 65535; write udp://127.0.0.1:5004, or udp://:5004 for every interface")
	}
	if from := a.take("from"); from != "" {
		if a.from, err = netip.ParseAddr(from); err != nil {
			return fmt.Errorf("from=%q is not the sender's IP address, such as 192.168.1.50", from)
		}
	}
	return nil
}

// Settings reads the options that say what the stream holds.
func (a *Address) Settings() (wire.Settings, error) {
	settings, err := wire.Parse(a.Options, a.Link)
	if settings.Origin = a.URL; a.URL == "-" {
		settings.Origin = "standard input"
	}
	if err != nil {
		return settings, fmt.Errorf("%s: %w", a.URL, err)
	}
	return settings, nil
}

// with returns the address's URL with other options for package wire.
func (a *Address) with(options map[string]string) string {
	place, _, _ := strings.Cut(a.URL, "?")
	var pairs []string
	if a.Link == wire.Serial {
		pairs = append(pairs, "baud="+strconv.Itoa(a.baud))
	} else if a.from.IsValid() {
		pairs = append(pairs, "from="+a.from.String())
	}
	for _, key := range []string{"format", "channels", "rate", "sample", "scale", "size", "checksum"} {
		if options[key] != "" {
			pairs = append(pairs, key+"="+options[key])
		}
	}
	return place + "?" + strings.Join(pairs, "&")
}
