package live

import (
	"fmt"
	"path/filepath"

	"go.bug.st/serial"
)

// Port is a serial port of this machine.
type Port struct {
	Path string `json:"path"`
	URL  string `json:"url"` // by a name that outlasts replugging, where the system gives one
}

// Ports lists the serial ports.
func Ports() ([]Port, error) {
	paths, err := serial.GetPortsList()
	if err != nil {
		return nil, fmt.Errorf("cannot list the serial ports: %w", err)
	}
	return withLastingNames(paths, "/dev/serial/by-id"), nil
}

// withLastingNames prefers a link in a folder: a replugged ttyACM0 can come back as ttyACM1.
func withLastingNames(paths []string, folder string) []Port {
	links, _ := filepath.Glob(filepath.Join(folder, "*"))
	ports := make([]Port, len(paths))
	for i, path := range paths {
		ports[i] = Port{path, "serial://" + path}
		for _, link := range links {
			if target, _ := filepath.EvalSymlinks(link); target == path {
				ports[i].URL = "serial://" + link
			}
		}
	}
	return ports
}
