// Package ptytest runs a command on a real pseudo-terminal, for tests on Unix.
// The terminal answers no queries, and can stall or hang up as an SSH link does.
package ptytest
