package floor

import (
	"fmt"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

const alertPercent = 80

// A daily budget is named by the key of its counter, which expires at midnight UTC.
var (
	tokenBudget = record.CounterKey{Kind: string(record.TokensSpent)}
	turnBudget  = record.CounterKey{Kind: string(record.TurnsSpent)}
)

// tokenBudgets returns the budgets that a conversation's tokens count against.
func (f *Floor) tokenBudgets(conv chat.Conversation) []record.CounterKey {
	if f.cfg.Limits.RoomDailyTokens == 0 {
		return []record.CounterKey{tokenBudget}
	}
	return []record.CounterKey{tokenBudget, {Kind: tokenBudget.Kind, Name: roomTarget(conv.RoomID())}}
}

// setting returns a budget's configured limit, and its name in the config.
func (f *Floor) setting(b record.CounterKey) (int64, string) {
	switch b {
	case turnBudget:
		return f.cfg.Limits.DailyTurns, "daily_turns"
	case tokenBudget:
		return f.cfg.Limits.DailyTokens, "daily_tokens"
	}
	return f.cfg.Limits.RoomDailyTokens, "room_daily_tokens in " + b.Name
}

func (f *Floor) spending(b record.CounterKey) record.Spending {
	var today record.Spending
	today.Limit, _ = f.setting(b)
	if c := f.counters.get(b); c != nil {
		today.Spent = c.Spent
		if today.Limit > 0 {
			today.Limit += c.Extra
		}
	}
	return today
}

func (f *Floor) affords(b record.CounterKey, amount int64) bool {
	today := f.spending(b)
	return today.Limit == 0 || today.Spent+f.reserved[b]+amount <= today.Limit
}

func (f *Floor) today(b record.CounterKey) *record.Counter {
	c := f.counter(b)
	c.Expires = f.midnight()
	return c
}

func (f *Floor) midnight() time.Time { return f.now.UTC().Truncate(24 * time.Hour).Add(24 * time.Hour) }

func (f *Floor) spend(b record.CounterKey, amount int64) {
	c := f.today(b)
	c.Spent += amount
	if today := f.spending(b); today.Limit > 0 && c.Told.IsZero() && today.Spent*100 >= today.Limit*alertPercent {
		c.Told = f.now
		_, name := f.setting(b)
		f.alert(fmt.Sprintf("%d%% of %s is spent: %d of %d", today.Spent*100/today.Limit, name, today.Spent, today.Limit))
	}
}

func budgetHoldKey(b record.CounterKey) record.HoldKey {
	if b.Name != "" {
		return record.HoldKey{Source: record.Source(b.Kind), Scope: record.OnRoom, Target: b.Name}
	}
	return record.HoldKey{Source: record.Source(b.Kind), Scope: record.OnAgent}
}

func budgetOf(hold record.HoldKey) record.CounterKey {
	return record.CounterKey{Kind: string(hold.Source), Name: hold.Target}
}

// reviewBudget lifts a budget's hold if what it was placed for can now be afforded.
func (f *Floor) reviewBudget(b record.CounterKey) {
	if c := f.counters.get(b); c != nil && f.affords(b, c.Wanted) {
		f.lift(budgetHoldKey(b))
	}
}

// holdUnless holds until midnight what a budget covers, unless it affords the amount.
func (f *Floor) holdUnless(b record.CounterKey, amount int64) {
	if _, held := f.holds[budgetHoldKey(b)]; held || f.affords(b, amount) {
		return
	}
	_, name := f.setting(b)
	c, today := f.today(b), f.spending(b)
	c.Wanted = amount
	reason := "the budget " + name + " is spent"
	if amount > today.Limit {
		reason = fmt.Sprintf("a call of about %d tokens is more than all of %s: raise it", amount, name)
	}
	f.place(record.Hold{HoldKey: budgetHoldKey(b), Reason: reason, Until: f.midnight()})
	if !f.onlyReserved(b) && (c.Told.IsZero() || amount > today.Limit) {
		c.Told = f.now
		f.alert(reason)
	}
}

// onlyReserved reports whether a held budget may be free again once running calls return.
func (f *Floor) onlyReserved(b record.CounterKey) bool {
	c := f.counters.get(b)
	return c != nil && c.Spent+c.Wanted <= f.spending(b).Limit
}

// usedUp reports whether a budget is held, and stays so whatever running calls give back.
func (f *Floor) usedUp(b record.CounterKey) bool {
	_, held := f.holds[budgetHoldKey(b)]
	return held && !f.onlyReserved(b)
}

// extendBudget grants the day's limit once more, or a released hold would be placed again at once.
func (f *Floor) extendBudget(hold record.HoldKey) {
	b := budgetOf(hold)
	limit, _ := f.setting(b)
	c := f.today(b)
	c.Extra += limit
	c.Told = time.Time{}
}

// checkBudgets comes before a turn starts, or the judge is asked whether one should.
func (f *Floor) checkBudgets(s *seat) {
	if s.Turn == nil {
		f.holdUnless(turnBudget, 1)
	}
	f.checkTokens(s, 1)
}

func (f *Floor) checkTokens(s *seat, tokens int64) {
	for _, b := range f.tokenBudgets(s.Conversation) {
		f.holdUnless(b, tokens)
	}
}

func (in Reserve) apply(f *Floor) {
	s := f.live(in.Attempt)
	if s == nil {
		return
	}
	f.checkTokens(s, in.Tokens)
	if f.heldFromModel(s) {
		s.attempt.refused = true
		f.out.Err = turn.ErrHeld
		return
	}
	f.reserve(s, &s.attempt.lease, in.Tokens)
}

func (f *Floor) reserve(s *seat, l *lease, tokens int64) {
	l.reserved += tokens
	for _, b := range f.tokenBudgets(s.Conversation) {
		f.reserved[b] += tokens
	}
}

// What a call used counts even if its attempt is over.
func (in Spent) apply(f *Floor) {
	f.spendTokens(in.Conversation, in.Tokens)
	s := f.live(in.Attempt)
	if s == nil {
		return
	}
	f.unreserve(s, &s.attempt.lease)
	if in.Succeeded {
		f.modelWorks(s.attempt.model)
	}
}

func (f *Floor) spendTokens(conv chat.Conversation, tokens int64) {
	if tokens > 0 {
		for _, b := range f.tokenBudgets(conv) {
			f.spend(b, tokens)
		}
	}
}

// unreserve gives back what a lease had reserved. A budget that was held only
// for want of that is held no longer.
func (f *Floor) unreserve(s *seat, l *lease) {
	if l.reserved == 0 {
		return
	}
	for _, b := range f.tokenBudgets(s.Conversation) {
		if f.reserved[b] -= l.reserved; f.reserved[b] == 0 {
			delete(f.reserved, b)
		}
		f.reviewBudget(b)
	}
	l.reserved = 0
}
