package remote

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// maxAddress is the longest socket path that every system takes.
const maxAddress = 100

func socketPath(journalPath string) string { return journalPath + ".sock" }

func dial(journalPath string) (conn net.Conn, err error) {
	err = withShortName(socketPath(journalPath), func(path string) (err error) {
		conn, err = net.DialTimeout("unix", path, patience)
		return err
	})
	return conn, err
}

// withShortName calls use with a name for the path that fits in a socket's address.
func withShortName(path string, use func(string) error) error {
	if len(path) <= maxAddress {
		return use(path)
	}
	folder, err := os.MkdirTemp(shortTemp, "panelwatch")
	if err != nil {
		return fmt.Errorf("%s is too long a name for a socket: %w", path, err)
	}
	defer os.RemoveAll(folder)
	link := filepath.Join(folder, "l")
	if err := os.Symlink(path, link); err != nil {
		return fmt.Errorf("%s is too long a name for a socket: %w", path, err)
	}
	return use(link)
}
