package journal

import (
	"slices"

	"panelwatch/engine/wave"
)

// flush stores all that is held, results before waveforms.
func (w *Writer) flush() error {
	if !w.full && len(w.events) <= pageRows && len(w.waveforms) == 1 && w.store(len(w.events), 1) == nil {
		return nil
	}
	for len(w.events) > 0 {
		if err := w.store(min(len(w.events), pageRows), 0); err != nil {
			return err
		}
	}
	for len(w.waveforms) > 0 && !w.full {
		if err := w.store(0, 1); err != nil && !w.full {
			return err
		}
	}
	if w.full {
		return ErrFull
	}
	return nil
}

// store moves the first of the held events and waveforms to the disk.
func (w *Writer) store(events, waveforms int) error {
	safeBytes, err := w.commit(events, waveforms)
	if err != nil {
		w.spendReserve()
		w.checkpoint()
		if !w.full || waveforms == 0 {
			safeBytes, err = w.commit(events, waveforms)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failing = err != nil; w.failing {
		return err
	}
	w.safeBytes = safeBytes
	w.events, w.waveforms = slices.Delete(w.events, 0, events), slices.Delete(w.waveforms, 0, waveforms)
	return nil
}

// commit is store's transaction. It returns the size that Safe hits' waveforms then have.
func (w *Writer) commit(events, waveforms int) (safeBytes int64, err error) {
	safeBytes = w.safeBytes
	err = w.transact(func(b *batch) {
		for _, event := range w.events[:events] {
			b.putEvent(event, w.run.ID)
		}
		for _, form := range w.waveforms[:waveforms] {
			if form.safe {
				safeBytes += int64(len(form.samples))
			}
			for freed := int64(1); safeBytes > w.maxSafeBytes && freed > 0; safeBytes -= freed {
				freed = b.dropOldestSafe()
			}
			b.putWaveform(form)
			w.loggedBytes += len(form.samples)
		}
	})
	return safeBytes, err
}

// shed drops held waveforms beyond maxHeldBytes: Safe ones first, then the newest.
func shed(held []waveform) []waveform {
	bytes := 0
	for _, form := range held {
		bytes += len(form.samples)
	}
	for bytes > maxHeldBytes && len(held) > 1 {
		i := slices.IndexFunc(held, func(form waveform) bool { return form.safe })
		if i < 0 {
			i = len(held) - 1
		}
		bytes -= len(held[i].samples)
		held = slices.Delete(held, i, i+1)
	}
	return held
}

// Capture returns an impact's waveforms, whether stored or held.
func (w *Writer) Capture(impactID int64) (*wave.Capture, error) {
	w.mu.Lock()
	i := slices.IndexFunc(w.waveforms, func(form waveform) bool { return form.impactID == impactID })
	if i < 0 {
		w.mu.Unlock()
		return w.Reader.Capture(impactID)
	}
	form := w.waveforms[i]
	w.mu.Unlock()
	return form.unpack()
}
