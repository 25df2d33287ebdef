package gavel

import "sync"

// workers are the goroutines that perform actions. Unlike a [sync.WaitGroup],
// they may be added to while someone waits for them, and the wait can be given up.
type workers struct {
	mu      sync.Mutex
	running int
	none    chan struct{}
}

func (w *workers) Go(work func()) {
	w.add(1)
	go func() {
		defer w.add(-1)
		work()
	}()
}

func (w *workers) add(n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running += n; w.running == 0 && w.none != nil {
		close(w.none)
		w.none = nil
	}
}

// idle returns a channel that is closed once no worker is running.
func (w *workers) idle() <-chan struct{} {
	none := make(chan struct{})
	w.mu.Lock()
	w.none = none
	w.mu.Unlock()
	w.add(0)
	return none
}
