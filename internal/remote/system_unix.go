//go:build unix

package remote

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// shortTemp is not $TMPDIR, which may be long itself.
const shortTemp = "/tmp"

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

// shareLike gives a socket the journal's group and permissions. Connecting needs leave to write.
func shareLike(journal fs.FileInfo, socket string) error {
	mode := journal.Mode().Perm()&0o022 | 0o600
	if os.Chown(socket, -1, int(journal.Sys().(*syscall.Stat_t).Gid)) != nil {
		mode &^= 0o020 // the socket's group is not the one that was trusted
	}
	return os.Chmod(socket, mode)
}

// ownSession keeps the terminal's hang-up and keys from reaching a process.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
