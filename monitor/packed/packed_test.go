package packed

import (
	"bytes"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

func TestShortAndLongProfilesOpenAsTheyWere(t *testing.T) {
	for _, comms := range []int{1, 5000} {
		p := &prof.Profile{Version: 1, Rank: 1, Run: prof.Run{Size: 2, Tool: "test"}}
		for id := range comms {
			p.Comms = append(p.Comms, prof.Comm{ID: prof.CommID(id + 1), Members: prof.GroupOf(0, 1)})
		}
		packed, text := Of(p), prof.Marshal(p)
		opened, err := packed.Open()
		must.Succeed(t, err)
		if !bytes.Equal(prof.Marshal(opened), text) || packed.Size != len(text) || packed.Head.Process() != p.Process() {
			t.Errorf("with %d communicators it opens as another profile", comms)
		}
		if len(packed.data) > max(maxPlain, len(text)/10) {
			t.Errorf("%d bytes of text take %d", len(text), len(packed.data))
		}
	}
}
