//go:build unix

package remote

import (
	"io/fs"
	"os"
	"syscall"
)

// shortTemp is not $TMPDIR, which may be long itself.
const shortTemp = "/tmp"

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
