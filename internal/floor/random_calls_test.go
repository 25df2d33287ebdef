package floor_test

import (
	"errors"
	"slices"

	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

func (w *world) call(n int64) *asked {
	if i := slices.IndexFunc(w.asking, func(c *asked) bool { return c.Call == n }); i >= 0 {
		return w.asking[i]
	}
	return nil
}

// endCall reports whether the call was in flight.
func (w *world) endCall(n int64) bool {
	ended := w.call(n)
	w.asking = slices.DeleteFunc(w.asking, func(c *asked) bool { return c == ended })
	return ended != nil
}

// refusedUntil reports whether a refusal with an end came before this call.
func (w *world) refusedUntil(n int64) bool {
	refusal := w.records.docket.Refusal
	return refusal != nil && !refusal.Until.IsZero() && refusal.Call < n
}

func (w *world) checkAsk(ask floor.Ask, out floor.Output) {
	w.require(len(w.asks) == 0 || w.asks[len(w.asks)-1].Call < ask.Call, "call %d is out of order", ask.Call)
	w.require(!w.refusedUntil(ask.Call), "call %d is asked during %+v", ask.Call, w.records.docket.Refusal)
	w.require(len(ask.Outlook.Coming) <= 8 && ask.Outlook.Maybes <= ask.Outlook.More, "call %d is told %+v", ask.Call, ask.Outlook)
	w.asks = append(w.asks, ask)
	if slices.Contains(out.Actions, floor.Action(floor.HangUp{Call: ask.Call})) {
		return
	}
	c := &asked{Ask: ask, use: use{room: ask.RoomID()}}
	if len(w.cfg.Judge.Models) > 0 {
		c.model = w.cfg.Judge.Models[ask.Model]
	}
	w.checkBeginning(&c.use, false, out)
	for _, other := range w.asking {
		w.require(other.Conversation != c.Conversation || other.Rule != c.Rule, "calls %d and %d are for one rule and seat", other.Call, c.Call)
	}
	w.asking = append(w.asking, c)
	w.require(w.atOnce() == 0 || len(w.asking) <= w.atOnce(), "%d calls run at once", len(w.asking))

	var oldest []record.Wake
	for _, m := range w.records.messages {
		if m.state.Open() && m.wake.Due && m.wake.Batch == c.Rule && m.Conversation == c.Conversation && len(oldest) < len(ask.Wakes) {
			w.require(!m.Deleted && m.state == record.Pending, "call %d is about %s, which is deleted or %s", c.Call, m.ID, m.state)
			oldest = append(oldest, m.wake)
		}
	}
	w.require(len(oldest) > 0 && slices.Equal(oldest, ask.Wakes), "call %d is about %v, and the oldest that are due are %v", c.Call, ask.Wakes, oldest)
}

func (w *world) checkReserveCall(in floor.ReserveCall, out floor.Output) {
	c := w.call(in.Call)
	w.require((c == nil) == errors.Is(out.Err, turn.ErrOver), "the call is in flight: %v; the floor says: %v", c != nil, out.Err)
	if c == nil {
		return
	}
	hungUp := slices.Contains(out.Actions, floor.Action(floor.HangUp{Call: in.Call}))
	w.require(hungUp || out.Err == nil, "call %d is refused, and goes on", in.Call)
	if hungUp {
		w.endCall(in.Call)
		return
	}
	w.require(!w.refusedUntil(in.Call), "call %d is sent during %+v", in.Call, w.records.docket.Refusal)
	c.reserved = 0
	w.checkGrant(&c.use, in.Tokens, out)
}

// checkCalls wants no call to outlast the start of a turn or a pause, and each
// verdict to say where its batch can have gone.
func (w *world) checkCalls(out floor.Output) {
	for _, c := range w.asking {
		w.require(w.running[c.Conversation] == nil && (!w.cfg.Shared || len(w.running) == 0), "call %d goes on during a turn", c.Call)
		paused := slices.ContainsFunc(w.holdsOn(&c.use, out), func(h record.Hold) bool { return h.Source == record.Paused })
		w.require(!paused && !w.stopping, "call %d goes on during a pause or a shutdown", c.Call)
	}
	for _, v := range out.Verdicts {
		wakes := v.Ruling == record.RuledReply || v.Ruling != record.RuledWait && !w.cfg.Judge.SkipOnError
		w.require(wakes == (v.Went == "woke the agent") || v.Went == "goes back to the judge", "after %s the batch %s", v.Ruling, v.Went)
		w.require(v.Until.IsZero() || v.Until.After(w.now), "call %d is refused until %v", v.Call, v.Until)
	}
}
