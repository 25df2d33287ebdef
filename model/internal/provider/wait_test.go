package provider

import (
	"net/http"
	"testing"
	"time"
)

var now = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

var waitTests = []struct {
	name                           string
	milliseconds, retryAfter, date string
	want                           time.Duration
	stated                         bool
}{
	{name: "fraction", retryAfter: "0.25", want: 250 * time.Millisecond, stated: true},
	{name: "zero milliseconds give way", milliseconds: "0", retryAfter: "1", want: time.Second, stated: true},
	{name: "date by our clock", retryAfter: "Tue, 01 Jan 2030 12:00:30 GMT", want: 30 * time.Second, stated: true},
	{name: "date by theirs", retryAfter: "Tue, 01 Jan 2030 11:00:30 GMT", date: "Tue, 01 Jan 2030 11:00:00 GMT", want: 30 * time.Second, stated: true},
	{name: "their clock is unreadable", retryAfter: "Tue, 01 Jan 2030 12:00:30 GMT", date: "today", want: 30 * time.Second, stated: true},
	{name: "obsolete date format", retryAfter: "Tue Jan  1 12:01:00 2030", want: time.Minute, stated: true},
	{name: "date overflows", retryAfter: "Fri, 31 Dec 9999 23:59:59 GMT", stated: true},
	{name: "duration overflows", retryAfter: "9223372037", stated: true},
	{name: "float overflows", milliseconds: "1e999", stated: true},
	{name: "negative", retryAfter: "-5"},
	{name: "not a number", retryAfter: "NaN"},
	{name: "infinity", retryAfter: "Inf"},
	{name: "unit", retryAfter: "5s"},
}

func waitHeader(milliseconds, retryAfter, date string) http.Header {
	return http.Header{"Retry-After-Ms": {milliseconds}, "Retry-After": {retryAfter}, "Date": {date}}
}

func TestStatedWait(t *testing.T) {
	for _, test := range waitTests {
		got, stated := statedWait(waitHeader(test.milliseconds, test.retryAfter, test.date), now)
		if got != test.want || stated != test.stated {
			t.Errorf("%s: wait = %v, %t; want %v, %t", test.name, got, stated, test.want, test.stated)
		}
	}
}

func FuzzStatedWait(f *testing.F) {
	for _, test := range waitTests {
		f.Add(test.milliseconds, test.retryAfter, test.date)
	}
	f.Fuzz(func(t *testing.T, milliseconds, retryAfter, date string) {
		wait, stated := statedWait(waitHeader(milliseconds, retryAfter, date), now)
		if wait < 0 || !stated && wait != 0 {
			t.Errorf("wait = %v, %t", wait, stated)
		}
	})
}
