package main

import (
	"path"
	"slices"
	"strings"
)

// unwrapped gives the reason for each function that has no wrapper. A pattern
// leaves out "MPI_" and the "_c" of a large-count form.
var unwrapped = map[string]string{
	"neither sends nor waits": `Test_cancelled MPIX_Request_is_complete Register_datarep`,
	"answered from the handle, without the file system": `File_get_amode File_get_atomicity File_get_byte_offset File_get_group
		File_get_position File_get_type_extent File_get_view`,
	"a datatype is sized at its commit or first use": `Type_create_* Type_contiguous Type_vector Type_hvector Type_indexed
		Type_hindexed Type_struct Type_match_size`,
	"its request is not persistent, and sends nothing":                              `Grequest_complete MPIX_Grequest_*`,
	"gives a communicator that MPI_Init made, which is discovered at its first use": `Comm_get_parent`,
	"sends the library's own notices, and waits for no answer":                      `MPIX_Comm_revoke`,

	// docs/compatibility.md names these as limits.
	"one library's experiment, whose parameters may change under a wrapper": `MPIX_Stream_send MPIX_Stream_isend
		MPIX_Send_enqueue MPIX_Isend_enqueue MPIX_Allreduce_enqueue MPIX_Put_notify MPIX_Get_notify MPIX_Threadcomm_*
		MPIX_Stream_recv MPIX_Stream_irecv MPIX_Recv_enqueue MPIX_Irecv_enqueue MPIX_Wait_enqueue MPIX_Waitall_enqueue
		MPIX_Win_*_notify MPIX_Win_get_notify_request MPIX_Stream_comm_create MPIX_Stream_comm_create_multiplex
		MPIX_Stream_progress`,

	"makes a name from the rank's own address": `Open_port`,
	"does not return":                          `Abort`,
	"local": `Abi_* Address Aint_* Alloc_mem Free_mem Attr_* Keyval_* *_keyval *_attr *_errhandler Errhandler_*
		Error_* *_error_class *_error_code *_error_string *_c2f *_f2c *_toint *_fromint *_get_info Session_set_info *_get_name
		Buffer_attach *_attach_buffer Cart_coords Cart_get Cart_map Cart_rank Cart_shift
		Cartdim_get Dims_create Graph_get Graph_map Graphdims_get Graph_neighbors* Dist_graph_neighbors* Topo_test
		Comm_compare Comm_group Comm_rank Comm_size Comm_remote_group Comm_remote_size Comm_test_inter
		Get_address Get_count Get_elements* Get_hw_resource_info Get_processor_name Get_*version Info_* Op_* Status_*
		Group_compare Group_difference Group_*excl Group_free Group_*incl Group_intersection Group_rank Group_size
		Group_translate_ranks Group_union
		Initialized Finalized Is_thread_main Query_thread Pcontrol Wtick Wtime Pack* Unpack* Reduce_local T_*
		Type_get_* Type_set_name Type_size* Type_extent Type_lb Type_ub Win_get_group Win_set_name
		Win_shared_query MPIX_Async_* MPIX_Comm_get_stream MPIX_Comm_test_threadcomm MPIX_GPU_query_support MPIX_Query_*
		MPIX_Info_set_hex MPIX_Op_create_x MPIX_*_progress_thread MPIX_Stream_create MPIX_Stream_free
		MPIX_Type_iov* MPIX_Comm_is_revoked MPIX_Comm_ack_failed`,
}

func matches(patterns, symbol string) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(symbol, "MPI_"), "_c")
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool { return must(path.Match(pattern, name)) })
}

func hasReason(symbol string) bool {
	for _, patterns := range unwrapped {
		if matches(patterns, symbol) {
			return true
		}
	}
	return false
}
