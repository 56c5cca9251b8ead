package admission

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALastingLoadIsPublished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, reports := New(Limits{Running: 2, Queued: 100}), make(chan string, 1000)
		go q.Publish(t.Context(), func(load string) { reports <- load })
		hold := func(users string, d time.Duration) {
			slots := enter(q, users)
			time.Sleep(d)
			for _, s := range slots {
				s.Release()
			}
		}
		time.Sleep(time.Hour + sampleTime/2)
		for range 100 {
			hold("aaaa", 2*sampleTime)
			hold("a", sampleTime)
		}
		hold("aa", time.Minute)
		hold("aaaaaaaaa", time.Minute)
		time.Sleep(time.Hour)
		var got []string
		for len(reports) > 0 {
			got = append(got, <-reports)
		}
		if want := []string{"0", "1", "3", "0"}; !slices.Equal(got, want) {
			t.Errorf("published %v, want %v", got, want)
		}
	})
}
