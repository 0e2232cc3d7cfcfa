package main

import (
	"fmt"
	"slices"
	"strings"
)

// kind is what a wrapper needs to know about a parameter.
type kind struct {
	ctype string
	// largeType replaces ctype in a large-count form.
	largeType            string
	isCounts, isDatatype bool // isCounts: an array, whose elements are wider in a large-count form
}

var (
	pointer  = kind{ctype: "void *"}
	integer  = kind{ctype: "int "}
	wide     = kind{ctype: "int64_t "}
	count    = kind{ctype: "int ", largeType: "int64_t "}
	opaque   = kind{ctype: "handle "}
	datatype = kind{ctype: "handle ", isDatatype: true}
	counts   = kind{ctype: "void *", isCounts: true}
)

var kindsByTag = map[string]kind{
	"pointer": pointer,
	"int":     integer,
	"wide":    wide,
}

// namesByKind gives each usual parameter name its kind.
var namesByKind = map[kind]string{
	integer: "class color dest fd high indegree key leader level low mode n outdegree partitions recvtag remote_leader reorder " +
		"required root sendtag source tag target",
	wide:     "offset size",
	count:    "count recvcount result_count sendcount target_count unit",
	counts:   "displs rdispls recvcounts sdispls sendcounts",
	opaque:   "bridge comm errhandler file group info op pending pvar remote_group session win",
	datatype: "recvtype result_type sendtype target_type type",
	pointer: "argc argv atomic bind buf cancel compare continuous datatype degrees destinations dims edges enumtype errors flag freed function " +
		"index indices infos length message name name_length names newcomm newsession newtype newwin object periods provided query " +
		"readonly recvbuf recvtypes request requests result sendbuf sendtypes sizes source_weights " +
		"sources status text text_length verbosity weights",
}

type param struct {
	name string
	kind
}

func parseParam(text string) param {
	name, tag, _ := strings.Cut(text, ":")
	if k, found := kindsByTag[tag]; found {
		return param{name, k}
	}
	for k, names := range namesByKind {
		if tag == "" && slices.Contains(strings.Fields(names), name) {
			return param{name, k}
		}
	}
	panic(fmt.Sprintf("parameter %q has no kind", text))
}

func parseParams(text string) []param {
	var params []param
	for field := range strings.FieldsSeq(text) {
		params = append(params, parseParam(field))
	}
	return params
}
