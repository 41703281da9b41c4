package files

import (
	"encoding/binary"
	"encoding/xml"
)

// ixml is the part of a WAV file's iXML chunk that names its channels, as field recorders write it.
type ixml struct {
	XMLName xml.Name    `xml:"BWFXML"`
	Tracks  []ixmlTrack `xml:"TRACK_LIST>TRACK"`
}

type ixmlTrack struct {
	Number int    `xml:"INTERLEAVE_INDEX"`
	Name   string `xml:"NAME"`
}

// nameTracks gives channels the names in an iXML chunk. Samples matter more than names, so a bad chunk names none.
func nameTracks(channels []Channel, chunk []byte) {
	var tags ixml
	if chunk == nil || xml.Unmarshal(chunk, &tags) != nil {
		return
	}
	for _, track := range tags.Tracks {
		if track.Number >= 1 && track.Number <= len(channels) {
			channels[track.Number-1].Name = track.Name
		}
	}
}

func ixmlChunk(names []string) []byte {
	if names == nil {
		return nil
	}
	var tags ixml
	for c, name := range names {
		tags.Tracks = append(tags.Tracks, ixmlTrack{c + 1, name})
	}
	text, _ := xml.Marshal(tags) // numbers and strings cannot fail
	if len(text)%2 == 1 {
		text = append(text, '\n')
	}
	return pack(binary.LittleEndian, "iXML", uint32(len(text)), text)
}
