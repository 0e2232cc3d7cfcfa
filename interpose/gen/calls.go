package main

// The table of wrapped calls. To add one, add a row and run `go generate`.
//
// A parameter is a name, whose kind is in params.go, or "name:kind". A handler
// names a C function and the parameters that it gets. The last column is the key
// of the memo: a call that is one message gives its count, its type and any peer.
var table = []row{
	// Sends. They come first, and MPI_Psend_init last of them: frame.h tells a send by its number.
	{"Send", send, sendParams, counted("send count type dest"), "count type dest"},
	{"Bsend", send, sendParams, counted("send count type dest"), "count type dest"},
	{"Ssend", send, sendParams, counted("send count type dest"), "count type dest"},
	{"Rsend", send, sendParams, counted("send count type dest"), "count type dest"},
	{"Sendrecv", sendrecv, "sendbuf sendcount sendtype dest sendtag recvbuf recvcount recvtype source recvtag comm status",
		counted("send sendcount sendtype dest"), "sendcount sendtype dest"},
	{"Sendrecv_replace", sendrecv, "buf count type dest sendtag source recvtag comm status",
		counted("send count type dest"), "count type dest"},
	{"Psend_init", isPersistent | large, "buf partitions count:wide type dest tag comm info request",
		counted("partitioned_send partitions count type dest"), noMemo},

	// One-sided operations.
	{"Put", rma, "buf count type " + targetParams + " win", counted("put count type target"), "count type target"},
	{"Accumulate", rma, "buf count type " + targetParams + " op win", counted("put count type target"), "count type target"},
	{"Get", rma, "buf count type " + targetParams + " win", counted("get count type target"), noMemo},
	{"Get_accumulate", rma, "buf count type result result_count result_type " + targetParams + " op win",
		counted("get_accumulate count type result_count result_type target op"), noMemo},
	{"Fetch_and_op", 0, "buf result type target offset op win", counted("fetch_and_op type target op"), noMemo},
	{"Compare_and_swap", 0, "buf compare result type target offset win", counted("compare_and_swap type target"), noMemo},

	// Collectives.
	{"Barrier", collective &^ large, "comm", counted("barrier"), noMemo},
	{"Bcast", collective, "buf count type root comm", counted("scatter count type root"), "count type root"},
	{"Scatter", collective, blockParams + " root comm", counted("scatter sendcount sendtype root"), "sendcount sendtype root"},
	{"Scatterv", collective, "sendbuf sendcounts:root displs:root sendtype recvbuf recvcount recvtype root comm",
		counted("scatterv sendcounts sendtype root"), noMemo},
	{"Gather", collective, blockParams + " root comm", counted("gather recvcount recvtype root"), "recvcount recvtype root"},
	{"Gatherv", collective, "sendbuf sendcount sendtype recvbuf recvcounts:root displs:root recvtype root comm",
		counted("gatherv recvcounts recvtype root"), noMemo},
	{"Reduce", collective, reduceParams + " root comm", counted("gather count type root"), "count type root"},
	{"Allgather", collective, blockParams + " comm", counted("alltoall sendbuf sendcount sendtype recvcount recvtype"), noMemo},
	{"Allgatherv", collective, "sendbuf sendcount sendtype recvbuf recvcounts:peers displs:peers recvtype comm",
		counted("allgatherv sendbuf sendcount sendtype recvcounts recvtype"), noMemo},
	{"Allreduce", collective, reduceParams + " comm", counted("allreduce count type"), "count type"},
	{"Alltoall", collective, blockParams + " comm", counted("alltoall sendbuf sendcount sendtype recvcount recvtype"), noMemo},
	{"Alltoallv", collective, "sendbuf sendcounts:sent sdispls:sent sendtype recvbuf recvcounts:peers rdispls:peers recvtype comm",
		counted("alltoallv sendbuf sendcounts sendtype recvcounts recvtype"), noMemo},
	{"Alltoallw", collective, "sendbuf sendcounts:sent sdispls:sent sendtypes recvbuf recvcounts:peers rdispls:peers recvtypes comm",
		counted("alltoallw sendbuf sendcounts sendtypes recvcounts recvtypes"), noMemo},
	{"Reduce_scatter", collective, "sendbuf recvbuf recvcounts:members type op comm", counted("reduce_scatter recvcounts type"), noMemo},
	{"Reduce_scatter_block", collective, reduceParams + " comm", counted("reduce_scatter_block count type"), noMemo},
	{"Scan", collective, reduceParams + " comm", counted("scan count type"), "count type"},
	{"Exscan", collective, reduceParams + " comm", counted("scan count type"), "count type"},
	{"Neighbor_allgather", collective, blockParams + " comm", counted("neighbor_alltoall sendcount sendtype"), noMemo},
	{"Neighbor_allgatherv", collective, "sendbuf sendcount sendtype recvbuf recvcounts:in displs:in recvtype comm",
		counted("neighbor_alltoall sendcount sendtype"), noMemo},
	{"Neighbor_alltoall", collective, blockParams + " comm", counted("neighbor_alltoall sendcount sendtype"), noMemo},
	{"Neighbor_alltoallv", collective, "sendbuf sendcounts:out sdispls:out sendtype recvbuf recvcounts:in rdispls:in recvtype comm",
		counted("neighbor_alltoallv sendcounts sendtype"), noMemo},
	{"Neighbor_alltoallw", collective, "sendbuf sendcounts:out sdispls sendtypes recvbuf recvcounts:in rdispls recvtypes comm",
		counted("neighbor_alltoallw sendcounts sendtypes"), noMemo},

	// Persistent requests.
	{"Start", 0, "request", around(application, "Start"), noMemo},
	{"Startall", 0, "n requests", around(application, "Startall"), noMemo},
	{"Request_free", 0, "request", around(anyone, "Request_free"), noMemo},
	{"Recv_init", large, "buf count type source tag comm request", after(anyone, "receive_prepared request"), noMemo},
	{"Precv_init", large, "buf partitions count:wide type source tag comm info request", after(anyone, "receive_prepared request"), noMemo},

	// Datatypes.
	{"Type_commit", 0, "newtype", after(application, "type_made newtype"), noMemo},
	{"Type_dup", 0, "type newtype", after(application, "type_made newtype"), noMemo},
	{"Type_free", 0, "freed", around(anyone, "Type_free"), noMemo},

	// Communicators.
	{"Comm_dup", 0, "comm newcomm", duplicated, noMemo},
	{"Comm_dup_with_info", 0, "comm info newcomm", duplicated, noMemo},
	{"Comm_idup", 0, "comm newcomm request", duplicated, noMemo},
	{"Comm_idup_with_info", 0, "comm info newcomm request", duplicated, noMemo},
	{"Comm_create", 0, "comm group newcomm", derived, noMemo},
	{"Comm_create_group", 0, "comm group tag newcomm", derived, noMemo},
	{"Comm_split", 0, "comm color key newcomm", derived, noMemo},
	{"Comm_split_type", 0, "comm color key info newcomm", derived, noMemo},
	{"Cart_create", 0, "comm n dims periods reorder newcomm", derived, noMemo},
	{"Cart_sub", 0, "comm dims newcomm", derived, noMemo},
	{"Graph_create", 0, "comm n index edges reorder newcomm", derived, noMemo},
	{"Dist_graph_create", 0, "comm n sources degrees destinations weights info reorder newcomm", derived, noMemo},
	{"Dist_graph_create_adjacent", 0,
		"comm indegree sources source_weights outdegree destinations weights info reorder newcomm", derived, noMemo},
	{"Intercomm_merge", 0, "comm high newcomm", derived, noMemo},
	{"Intercomm_create", 0, "comm leader bridge remote_leader tag newcomm", joined, noMemo},
	{"Intercomm_create_from_groups", 0, "group leader remote_group remote_leader name info errhandler newcomm", joined, noMemo},
	{"Comm_create_from_group", 0, "group name info errhandler newcomm", joined, noMemo},
	{"Comm_accept", 0, "name info root comm newcomm", joined, noMemo},
	{"Comm_connect", 0, "name info root comm newcomm", joined, noMemo},
	{"Comm_join", 0, "fd newcomm", joined, noMemo},
	{"Comm_spawn", 0, "name argv n info root comm newcomm errors", joined, noMemo},
	{"Comm_spawn_multiple", 0, "n names argv sizes infos root comm newcomm errors", joined, noMemo},
	{"Comm_set_name", 0, "comm name", after(application, "comm_named comm name"), noMemo},
	{"Comm_free", 0, "freed", around(anyone, "Comm_free"), noMemo},
	{"Comm_disconnect", 0, "freed", around(anyone, "Comm_free"), noMemo},

	// Windows.
	{"Win_create", large, "buf size unit info comm newwin", windowMade, noMemo},
	{"Win_allocate", large, "size unit info comm buf newwin", windowMade, noMemo},
	{"Win_allocate_shared", large, "size unit info comm buf newwin", windowMade, noMemo},
	{"Win_create_dynamic", 0, "info comm newwin", windowMade, noMemo},
	{"Win_free", 0, "freed", around(anyone, "Win_free"), noMemo},

	// The start and end of MPI.
	{"Init", 0, "argc argv", around(always, "Init"), noMemo},
	{"Init_thread", 0, "argc argv required provided", around(always, "Init_thread"), noMemo},
	{"Finalize", 0, "", around(anyone, "Finalize"), noMemo},
	{"Session_init", 0, "info errhandler newsession", around(knownLibrary, "Session_init"), noMemo},
	{"Session_finalize", 0, "freed", around(anyone, "Session_finalize"), noMemo},

	// What the program is told of itself shows whether a tool has replaced its world.
	{"Comm_rank", publicOnly, "comm result", after(anyone, "rank_told comm result"), noMemo},
	{"Comm_size", publicOnly, "comm result", after(anyone, "size_told comm result"), noMemo},

	// The tool interface.
	tool("T_init_thread", "required provided"),
	tool("T_finalize", ""),
	tool("T_category_get_pvars", "index:int n indices"),
	tool("T_pvar_get_num", "result"),
	tool("T_pvar_get_index", "name class result"),
	tool("T_pvar_get_info",
		"index:int name name_length verbosity class:pointer datatype enumtype text text_length bind readonly continuous atomic"),
	tool("T_pvar_session_create", "newsession"),
	tool("T_pvar_session_free", "freed"),
	tool("T_pvar_handle_alloc", "session index:int object result length"),
	tool("T_pvar_handle_free", "session freed"),
	tool("T_pvar_start", "session pvar"),
	tool("T_pvar_stop", "session pvar"),
	tool("T_pvar_reset", "session pvar"),
	tool("T_pvar_read", "session pvar buf"),
	tool("T_pvar_readreset", "session pvar buf"),
	tool("T_pvar_write", "session pvar buf"),
}

const (
	send       = nonblocking | persistent | large
	sendrecv   = nonblocking | large
	rma        = requestBased | large
	collective = nonblocking | persistent | large | isCollective

	noMemo = ""

	sendParams   = "buf count type dest tag comm"
	targetParams = "target offset target_count target_type"
	blockParams  = "sendbuf sendcount sendtype recvbuf recvcount recvtype"
	reduceParams = "sendbuf recvbuf count type op"
)

var (
	duplicated = after(application, "comm_duplicated comm newcomm")
	derived    = after(application, "comm_derived comm newcomm")
	joined     = after(application, "comm_joined newcomm")
	windowMade = after(application, "window_made comm newwin")
)
