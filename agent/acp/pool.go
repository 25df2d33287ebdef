package acp

import (
	"errors"
	"sync"
	"time"

	"github.com/gavel/gavel/turn"
)

type seatKey struct{ agent, seat string }

// A pool bounds how many sessions have a process, and for how long.
type pool struct {
	size    int
	timeout time.Duration

	mu     sync.Mutex
	places map[seatKey]*place
	closed bool
	ending sync.WaitGroup
}

// A place is room for one process. While it is taken, only its taker may touch the session.
type place struct {
	key     seatKey
	session *session
	// expiry is nil while the place is taken.
	expiry    *time.Timer
	idleSince time.Time
}

func (p *place) vacate() {
	if p.session != nil {
		p.session.end()
		p.session = nil
	}
}

func newPool(size int, timeout time.Duration) *pool {
	return &pool{size: size, timeout: timeout, places: map[seatKey]*place{}}
}

// take returns the seat's place. To make room it ends the process that has been
// idle longest, and if none is idle it fails with [turn.ErrBusy].
func (p *pool) take(key seatKey) (*place, error) {
	taken, evicted, err := p.assign(key)
	if evicted != nil {
		evicted.vacate()
	}
	return taken, err
}

func (p *pool) assign(key seatKey) (taken, evicted *place, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, nil, errors.New("the agent has been closed")
	}
	if taken = p.places[key]; taken != nil {
		if taken.expiry == nil {
			return nil, nil, turn.ErrBusy
		}
		taken.expiry.Stop()
		taken.expiry = nil
		return taken, nil, nil
	}
	if len(p.places) >= p.size {
		for _, other := range p.places {
			if other.expiry != nil && (evicted == nil || other.idleSince.Before(evicted.idleSince)) {
				evicted = other
			}
		}
		if evicted == nil {
			return nil, nil, turn.ErrBusy
		}
		p.remove(evicted)
	}
	p.places[key] = &place{key: key}
	return p.places[key], evicted, nil
}

// put gives a place back.
func (p *pool) put(idle *place) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle.session == nil {
		delete(p.places, idle.key)
		return
	}
	var expiry *time.Timer
	expiry = time.AfterFunc(p.timeout, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if idle.expiry == expiry {
			p.retire(idle)
		}
	})
	idle.expiry, idle.idleSince = expiry, time.Now()
}

// remove revokes an idle place's credential at once, lest its seat's next process be given the same one.
func (p *pool) remove(idle *place) {
	idle.expiry.Stop()
	idle.expiry = nil
	idle.session.seat.Release()
	delete(p.places, idle.key)
}

func (p *pool) retire(idle *place) {
	p.remove(idle)
	p.ending.Go(idle.vacate)
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed, p.timeout = true, 0 // for any place that is still taken
	for _, place := range p.places {
		if place.expiry != nil {
			p.retire(place)
		}
	}
	p.mu.Unlock()
	p.ending.Wait()
}
