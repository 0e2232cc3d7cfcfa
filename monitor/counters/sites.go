package counters

import (
	"errors"
	"strings"
	"time"

	"gomon/monitor/prof"
)

const (
	siteBit         = 1 << 31
	placeOffsetBits = 48
	siteFramesStart = 16
)

// timingRecords are those that the cells of time refer to.
type timingRecords struct {
	start          int64 // of the run, on the monotonic clock; 0 if time was not measured
	objects        []prof.Object
	sites, threads [][]byte

	hasTimer        bool // or else the times are those of the first timer
	stopped, unseen time.Duration
}

func (r *timingRecords) addTimer(record []byte) error {
	stopped, unseen := le.Uint64(record[8:]), le.Uint64(record[16:])
	if max(stopped, unseen) >= maxTime {
		return errTooLong
	}
	r.hasTimer, r.stopped, r.unseen = true, time.Duration(stopped), time.Duration(unseen)
	return nil
}

// site gathers all that is known of one. With outer frames it is a stack, which has only a time.
type site struct {
	prof.Site
	function int
	outer    []prof.Address
	clocked  uint64  // calls
	variance float64 // in square microseconds
	index    int     // in the profile, or -1
}

// The starts of a persistent request are its maker's bytes, but no calls of its site.
func (s *site) addTraffic(call prof.Volume) {
	s.Bytes += call.Bytes
	if !strings.Contains(s.Function, "_init") {
		s.Calls += call.Msgs
	}
}

func (s *sums) site(number uint32) (*site, error) {
	if known := s.sites[number]; known != nil {
		return known, nil
	}
	index := int(number) - siteBit - 1
	if index < 0 || index >= len(s.timing.sites) {
		return nil, errors.New("a counter of an unknown site")
	}
	record := s.timing.sites[index]
	function, count := int32At(record, 8), int32At(record, 12)
	if function < 1 || function >= len(s.functions) || count < 1 || count > (len(record)-siteFramesStart)/8 {
		return nil, errors.New("a site of an unknown function, or with frames that it has no room for")
	}
	frames := make([]prof.Address, count)
	for i := range frames {
		place := le.Uint64(record[siteFramesStart+8*i:])
		frames[i] = prof.Address{Object: int32(place>>placeOffsetBits) - 1, Offset: place & (1<<placeOffsetBits - 1)}
		if frames[i].Object == prof.NoObject {
			frames[i].Offset = 0
		}
		if int(frames[i].Object) >= len(s.timing.objects) {
			return nil, errors.New("a site in an unknown object")
		}
	}
	s.sites[number] = &site{Site: prof.Site{Function: s.functions[function], Address: frames[0]}, function: function, outer: frames[1:], index: -1}
	return s.sites[number], nil
}
