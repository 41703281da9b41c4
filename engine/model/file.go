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

// encode returns the model's file, and the identity that it gives.
func (m *Model) encode() (data []byte, id string, err error) {
	unnamed := *m
	unnamed.ID = ""
	file := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte(magic), version))
	if err := gob.NewEncoder(file).Encode(&unnamed); err != nil {
		return nil, "", err
	}
	sum := sha256.Sum256(file.Bytes())
	return append(file.Bytes(), sum[:]...), identity(sum), nil
}

func identity(sum [sha256.Size]byte) string { return hex.EncodeToString(sum[:6]) }

// Save writes the model, so that the file is either whole or as it was.
func (m *Model) Save(path string) error {
	data, _, err := m.encode()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// Load reads a saved model.
func Load(path string) (*Model, error) {
	data, err := readAtMost(path, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the model %s: %w; check the path, or make one with 'panelwatch train'", path, errors.Unwrap(err))
	}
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
	m.ID = identity([sha256.Size]byte(data[end:]))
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
