package exact

import (
	"slices"
	"strings"
	"testing"

	"gomon/workloads/mpitest"
)

// coverage holds the features that ledgers name, and as "FUNCTION VARIANT" the
// calls that reached a peer.
type coverage map[string]bool

func (c coverage) add(ledger []entry) {
	for _, e := range ledger {
		c[e.Feature] = true
		for _, m := range e.Messages {
			if m.Bytes > 0 || strings.Contains(e.Function, "arrier") {
				c[e.Function+" "+e.Variant] = true
			}
		}
	}
}

func (c coverage) expectComplete(t *testing.T, mpi *mpitest.MPI) {
	t.Helper()
	missing := slices.DeleteFunc(required(c["has MPI 4"], c["has large counts"]), func(what string) bool {
		return c[what] || isAlwaysLeftOut(mpi, what)
	})
	if len(missing) > 0 {
		t.Errorf("no seed covered %q", missing)
	}
}

// required lists what the standard has, apart from the program's own tables.
func required(mpi4, large bool) []string {
	list := strings.Fields(`MPI_Start MPI_Startall MPI_Type_dup MPI_Comm_set_name MPI_Comm_dup MPI_Comm_dup_with_info
		MPI_Comm_idup MPI_Comm_split MPI_Comm_split_type MPI_Comm_create MPI_Comm_create_group MPI_Intercomm_create
		MPI_Intercomm_merge MPI_Cart_create MPI_Cart_sub MPI_Graph_create MPI_Dist_graph_create MPI_Dist_graph_create_adjacent`)
	// Each form is a prefix and a suffix, with * for the name.
	add := func(names, forms, variants string, hasLargeCount bool) {
		for name := range strings.FieldsSeq(names) {
			for form := range strings.FieldsSeq(forms) {
				spelled := name
				if !strings.Contains(form, "_*") {
					spelled = strings.ToLower(name)
				}
				function := strings.Replace(form, "*", spelled, 1)
				for variant := range strings.FieldsSeq(variants) {
					list = append(list, function+" "+variant)
					if hasLargeCount && large {
						list = append(list, function+"_c "+variant)
					}
				}
			}
		}
	}
	const windows = "created allocated shared dynamic"
	collective := "MPI_* MPI_I* MPIX_*_init"
	if mpi4 {
		collective = "MPI_* MPI_I* MPI_*_init"
		list = append(list, "MPI_Comm_idup_with_info", "MPI_Comm_create_from_group", "MPI_Intercomm_create_from_groups")
		add("Sendrecv Sendrecv_replace", "MPI_I*", "intra inter", true)
		add("Psend", "MPI_*_init", "intra inter", false)
	}
	add("Send Bsend Ssend Rsend", "MPI_* MPI_I* MPI_*_init", "intra inter", true)
	add("Sendrecv Sendrecv_replace", "MPI_*", "intra inter", true)
	add("Put Get Accumulate Get_accumulate", "MPI_* MPI_R*", windows, true)
	add("Fetch_and_op Compare_and_swap", "MPI_*", windows, false)
	add("Barrier", collective, "intra inter", false)
	add("Bcast", collective, "intra inter", true)
	add("Scatter Scatterv Gather Gatherv Reduce Allgather Allgatherv Allreduce", collective, "intra inter in-place", true)
	add("Alltoall Alltoallv Alltoallw Reduce_scatter Reduce_scatter_block", collective, "intra inter in-place", true)
	add("Scan Exscan", collective, "intra in-place", true)
	add("Neighbor_allgather Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv Neighbor_alltoallw",
		collective, "cart graph dist-graph", true)
	return list
}
