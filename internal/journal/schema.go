// Package journal keeps a panel's impacts, waveforms, alarms and blind periods
// in one SQLite file. One process writes it; any number may read meanwhile.
// Rows are ordered by ID, never by the wall clock, which can step.
package journal

import (
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the "sqlite" driver
)

const (
	applicationID = 0x50574A4C // "PWJL"
	version       = 1
)

// Columns named "json" hold the published JSON form of the row's type.
const schema = `
CREATE TABLE runs      (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE models    (id TEXT PRIMARY KEY, file BLOB NOT NULL);
CREATE TABLE impacts   (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, severity INTEGER NOT NULL,
                        alarm INTEGER, outcome TEXT, json TEXT NOT NULL);
CREATE TABLE waveforms (impact INTEGER PRIMARY KEY, safe INTEGER NOT NULL, bytes INTEGER NOT NULL,
                        json TEXT NOT NULL, samples BLOB NOT NULL);
CREATE TABLE alarms    (id INTEGER PRIMARY KEY, open INTEGER NOT NULL, json TEXT NOT NULL);
CREATE TABLE blind     (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE shelves   (id INTEGER PRIMARY KEY, json TEXT NOT NULL, ended TEXT);
CREATE TABLE events    (id INTEGER PRIMARY KEY, impact INTEGER, json TEXT NOT NULL);
CREATE TABLE published (broker TEXT PRIMARY KEY, event INTEGER NOT NULL);
CREATE INDEX to_inspect     ON impacts (severity, id) WHERE severity > 0 AND outcome IS NULL;
CREATE INDEX safe_waveforms ON waveforms (impact, bytes) WHERE safe;
CREATE INDEX open_alarms    ON alarms (id) WHERE open;`

// Is reports whether a file is a journal. Closing any descriptor of a file drops
// the process's POSIX locks on it, so ask before opening the journal, not after.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var header [72]byte
	_, err = io.ReadFull(file, header[:])
	return err == nil && string(header[:16]) == "SQLite format 3\x00" && binary.BigEndian.Uint32(header[68:]) == applicationID
}

// connect opens an existing file, with pragmas that hold for each connection.
func connect(path string, pragmas ...string) (*sql.DB, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": pragmas}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: query.Encode()}
	return sql.Open("sqlite", uri.String())
}

// identify reports whether a database is still empty, and refuses one that is
// neither that nor a journal that this release can read.
func identify(db *sql.DB, path string) (empty bool, err error) {
	var id, found, tables int
	err = db.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &found, &tables)
	switch {
	case err != nil:
		return false, fmt.Errorf("%s cannot be read as a journal: %w; check its name and permissions, or restore a copy", path, err)
	case id == 0 && tables == 0:
		return true, nil
	case id != applicationID:
		return false, fmt.Errorf("%s is some other database, not a journal; check the name", path)
	case found > version:
		return false, fmt.Errorf("%s is a version %d journal and this panelwatch reads version %d; update panelwatch", path, found, version)
	}
	return false, nil
}

// asJSON scans a JSON column into a value, which NULL leaves as it is.
type asJSON struct{ into any }

func (j asJSON) Scan(column any) error {
	if column == nil {
		return nil
	}
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), j.into)
}

// collect runs a query, scanning each row into the destinations that columns gives.
func collect[T any](db *sql.DB, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// whole is the columns of a query that yields one JSON value a row.
func whole[T any](row *T) []any { return []any{asJSON{row}} }
