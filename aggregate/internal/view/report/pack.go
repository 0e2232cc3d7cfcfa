package report

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"strconv"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// pack returns v as gzipped JSON, which browsers can unpack by themselves.
func pack(v any) []byte {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zip).Encode(v), zip.Close()); err != nil {
		panic(err) // only a type of this package that JSON cannot hold
	}
	return packed.Bytes()
}

// Counts are written as strings, since JavaScript rounds numbers above 2^53.

type count aggregate.Count

func (c count) MarshalText() ([]byte, error) { return []byte(aggregate.Count(c).String()), nil }

type total struct {
	Bytes count `json:"bytes"`
	Msgs  count `json:"msgs"`
}

func totalOf(t aggregate.Total) total { return total{count(t.Bytes), count(t.Msgs)} }

// column is counts with a space after each.
type column []byte

func (c column) MarshalText() ([]byte, error) { return c, nil }

type volumes struct {
	Bytes column `json:"bytes"`
	Msgs  column `json:"msgs"`
}

func (v *volumes) append(next prof.Volume) {
	v.Bytes = append(strconv.AppendUint(v.Bytes, next.Bytes, 10), ' ')
	v.Msgs = append(strconv.AppendUint(v.Msgs, next.Msgs, 10), ' ')
}
