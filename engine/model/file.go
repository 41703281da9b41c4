package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"panelwatch/internal/atomicfile"
)

// A model file is the magic line, the version as a big-endian uint32, the
// Model as a gob, and the SHA-256 of all that. Gob matches fields by name, so
// renaming one, or changing what one means, needs a new version and a migration.
const (
	magic    = "panelwatch model\n"
	version  = 1
	maxBytes = 256 << 20
)

// Gob numbers types in the order that a process first meets them. Meeting
// these first keeps a model's bytes the same whatever else was encoded.
func init() { _ = gob.NewEncoder(io.Discard).Encode(&Model{}) }

// Encode returns the model's file.
func (m *Model) Encode() ([]byte, error) {
	unnamed := *m
	unnamed.ID = ""
	file := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte(magic), version))
	if err := gob.NewEncoder(file).Encode(&unnamed); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(file.Bytes())
	return append(file.Bytes(), sum[:]...), nil
}

// identity returns the start of a file's checksum.
func identity(file []byte) string { return hex.EncodeToString(file[len(file)-sha256.Size:][:6]) }

// Save writes the model, so that the file is either whole or as it was. It replaces only a model.
func (m *Model) Save(path string) error {
	data, err := m.Encode()
	if err != nil {
		return err
	}
	if start, _ := readAtMost(path, int64(len(magic))); !strings.HasPrefix(magic, string(start)) {
		return fmt.Errorf("%s exists and is not a panelwatch model, so it was left alone; give another name", path)
	}
	return atomicfile.Write(path, data)
}

// Load reads a saved model.
func Load(path string) (*Model, error) {
	data, err := readAtMost(path, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the model %s: %w; check the path, or make one with 'panelwatch train'", path, errors.Unwrap(err))
	}
	return Decode(data, path)
}

// Decode reads a model's file. Its errors call the file by path.
func Decode(data []byte, path string) (*Model, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return nil, fmt.Errorf("%s is not a panelwatch model; make one with 'panelwatch train', or give a panel.toml with --panel", path)
	}
	damaged := fmt.Errorf("the model %s is damaged; copy it again, or make it anew with 'panelwatch train'", path)
	const header = len(magic) + 4
	end := len(data) - sha256.Size
	if end < header || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, damaged
	}
	if saved := binary.BigEndian.Uint32(data[len(magic):]); saved > version {
		return nil, fmt.Errorf("the model %s has format %d, and this panelwatch reads up to %d; upgrade panelwatch", path, saved, version)
	}
	var m Model
	if gob.NewDecoder(bytes.NewReader(data[header:end])).Decode(&m) != nil || m.Panel == nil || m.Locator == nil {
		return nil, damaged
	}
	m.ID = identity(data)
	return &m, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}
