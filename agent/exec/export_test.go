package exec

import "time"

// SetPulse shortens the minute between signs of life.
func (a *Agent) SetPulse(d time.Duration) { a.pulse = d }
