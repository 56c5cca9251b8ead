package gossip

import "testing"

func TestFreePortIsNotHandedOutTwice(t *testing.T) {
	port, err := FreePort()
	if err != nil {
		t.Fatal(err)
	}
	if reserve(address{"127.0.0.1", port}) == nil {
		t.Errorf("port %d is on offer again before its peer has started", port)
	}
}
