package child

import "time"

// Every calls f at each interval, as a sign of life while something is waited
// for. Once stop has returned, f is not running and will not be called again.
func Every(interval time.Duration, f func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				f()
			case <-stopped:
				return
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}
