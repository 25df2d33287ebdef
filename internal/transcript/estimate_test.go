package transcript_test

import (
	"math"
	"testing"

	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/model"
)

func wantRatio(t *testing.T, e *transcript.Estimator, want float64) {
	t.Helper()
	if got := float64(e.Ratio()); math.Abs(got-want) > 1e-9 {
		t.Errorf("the ratio is %v, want %v", got, want)
	}
}

func TestTheEstimateFollowsReportedUsageWithinBounds(t *testing.T) {
	var e transcript.Estimator
	e.Observe(4000, model.Usage{Output: 10})
	wantRatio(t, &e, 3)
	e.Observe(4000, model.Usage{Input: 200, Cached: 800})
	wantRatio(t, &e, 3.2)
	e.Observe(2200, model.Usage{Input: 1000})
	wantRatio(t, &e, 2.6)
	for range 200 {
		e.Observe(1_000_000, model.Usage{Input: 1})
	}
	wantRatio(t, &e, 6)
	for range 5 {
		e.Observe(1, model.Usage{Input: 1000})
	}
	wantRatio(t, &e, 1)
}

func TestTwoRequestsRefusedTogetherHalveTheEstimateOnce(t *testing.T) {
	var e transcript.Estimator
	fits := []transcript.Fit{{Estimator: &e, Tokens: 1000}, {Estimator: &e, Tokens: 1000}}
	for i := range fits {
		fits[i].Built = fits[i].Limit()
	}
	for i := range fits {
		if limit, again := fits[i].Shorter(); limit != 1500 || !again {
			t.Errorf("the limit is %d, again %v", limit, again)
		}
	}
	wantRatio(t, &e, 1.5)
}

func TestARefusedRequestFarBelowItsLimitIsStillHalved(t *testing.T) {
	fit := transcript.Fit{Estimator: &transcript.Estimator{}, Tokens: 100_000}
	fit.Limit()
	fit.Built = 9000
	if limit, _ := fit.Shorter(); limit != 4500 {
		t.Errorf("the limit is %d", limit)
	}
}
