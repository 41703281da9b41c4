package remote

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// maxAddress is the longest socket path that every system takes.
const maxAddress = 100

func socketPath(journalPath string) string { return journalPath + ".sock" }

// listen makes a socket that the journal's writers can use and nobody else. It
// is bound in a private folder, so that it is never open to others meanwhile.
// The caller holds the journal's lock, so any socket that it replaces is stale.
func listen(journalPath string) (_ net.Listener, err error) {
	journal, err := os.Stat(journalPath)
	if err != nil {
		return nil, err
	}
	private, err := os.MkdirTemp(filepath.Dir(journalPath), ".sock")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(private)
	var listener *net.UnixListener
	err = withShortName(private, func(folder string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(folder, "s")})
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	bound := filepath.Join(private, "s")
	if err = errors.Join(shareLike(journal, bound), os.Rename(bound, socketPath(journalPath))); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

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
