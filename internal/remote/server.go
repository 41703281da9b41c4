package remote

import (
	"fmt"
	"net"
	"net/rpc"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"panelwatch/engine"
	"panelwatch/engine/wave"
)

const (
	refresh   = 100 * time.Millisecond // how often live levels are sent; alerts go at once
	heartbeat = time.Second            // the longest that a viewer hears nothing
	patience  = 3 * heartbeat
)

// Recorder is what a server shows.
type Recorder interface {
	Snapshot() *engine.Snapshot
	NextChange() <-chan struct{}
	Capture(impactID int64) (*wave.Capture, error)
	Do(engine.Command) (string, error)
}

// Server shows a recorder to any number of viewers.
type Server struct {
	recorder Recorder
	identity Identity
	path     string
	listener net.Listener
	viewers  atomic.Int64
	viewed   atomic.Bool
	farewell string
	closing  chan struct{} // closed once farewell is set
	sessions sync.WaitGroup
}

// Serve starts to take viewers, at the socket of a journal whose lock is held.
func Serve(journalPath string, recorder Recorder, identity Identity) (*Server, error) {
	listener, err := listen(journalPath)
	if err != nil {
		return nil, fmt.Errorf("cannot make a socket for viewers beside the journal: %w; keep it on a local disk, with --journal", err)
	}
	identity.Protocol, identity.PID = protocol, os.Getpid()
	s := &Server{recorder: recorder, identity: identity, path: socketPath(journalPath), listener: listener, closing: make(chan struct{})}
	s.sessions.Go(s.accept)
	return s, nil
}

// Viewers returns how many are attached, and whether any ever was.
func (s *Server) Viewers() (now int, ever bool) {
	ever = s.viewed.Load()
	return int(s.viewers.Load()), ever
}

// Close gives viewers the last snapshot and the reason, and removes the socket.
func (s *Server) Close(farewell string) {
	s.farewell = farewell
	close(s.closing)
	_ = os.Remove(s.path)
	_ = s.listener.Close()
	s.sessions.Wait()
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err == nil {
			s.sessions.Go(func() { s.serve(conn) })
			continue
		}
		select {
		case <-s.closing:
			return
		case <-time.After(refresh): // out of descriptors, perhaps
		}
	}
}

func (s *Server) serve(conn net.Conn) {
	viewer := &session{server: s}
	calls := rpc.NewServer()
	_ = calls.RegisterName("Recorder", viewer) // fails only on a type with no methods
	served := make(chan struct{})
	s.sessions.Go(func() {
		select {
		case <-s.closing:
			_ = conn.SetDeadline(time.Now().Add(heartbeat))
		case <-served:
		}
	})
	calls.ServeConn(conn)
	close(served)
	if viewer.held != nil {
		s.viewers.Add(-1)
	}
}

// session answers one viewer's calls.
type session struct {
	server *Server

	mu         sync.Mutex
	sent       *engine.Snapshot
	sentBefore <-chan struct{} // the change that was next when sent was taken
	held       held            // nil until the first frame
}

// Identify says what the recorder is doing.
func (v *session) Identify(_ struct{}, identity *Identity) error {
	*identity = v.server.identity
	return nil
}

// Capture gives an impact's waveforms.
func (v *session) Capture(impactID int64, reply *Waveforms) error {
	capture, err := v.server.recorder.Capture(impactID)
	if err == nil {
		*reply = waveformsOf(capture)
	}
	return err
}

// Do carries out a command.
func (v *session) Do(command engine.Command, done *string) (err error) {
	*done, err = v.server.recorder.Do(command)
	return err
}

// Next waits for a snapshot that the viewer lacks, or for a heartbeat.
func (v *session) Next(_ struct{}, f *Frame) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.held == nil {
		v.held = held{}
		v.server.viewers.Add(1)
		v.server.viewed.Store(true)
	}
	for waited := time.Duration(0); waited < heartbeat; waited += refresh {
		changed := v.server.recorder.NextChange()
		if s := v.snapshot(); v.sent == nil || waited > 0 && v.differs(s) || v.urgent(changed) {
			return v.send(f, s, changed)
		}
		select {
		case <-changed:
		case <-time.After(refresh):
		case <-v.server.closing:
			f.Farewell = v.server.farewell
			return v.send(f, v.snapshot(), changed)
		}
	}
	return nil
}

// snapshot returns the recorder's, as a viewer in another process should see it.
func (v *session) snapshot() *engine.Snapshot {
	s := *v.server.recorder.Snapshot()
	recording := *s.Recording
	recording.Detached, recording.Viewers = !s.Ended, int(v.server.viewers.Load())
	s.Recording = &recording
	return &s
}

func (v *session) differs(s *engine.Snapshot) bool {
	return s.Revision != v.sent.Revision || *s.Recording != *v.sent.Recording
}

// urgent reports whether the recorder has signalled a change since the last frame.
func (v *session) urgent(next <-chan struct{}) bool { return next != v.sentBefore }

func (v *session) send(f *Frame, s *engine.Snapshot, next <-chan struct{}) (err error) {
	if v.sent == nil || !slices.Equal(s.Impacts, v.sent.Impacts) || !slices.Equal(s.Alarms.ToInspect, v.sent.Alarms.ToInspect) {
		v.held, err = v.held.relist(f, s)
	}
	f.Urgent = v.urgent(next)
	v.sent, v.sentBefore = s, next
	bare := *s
	bare.Impacts, bare.Alarms.ToInspect, bare.Format.Capture = nil, nil, nil
	f.Snapshot = &bare
	return err
}
