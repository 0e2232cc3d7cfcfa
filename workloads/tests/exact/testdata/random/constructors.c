/* Every way to make a communicator that has no topology. */
#include "comms.h"
#include "dice.h"
#include "ledger.h"

static void world_ranks_of(MPI_Group group, int size, int *ranks) {
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < size; i++)
        MPI_Group_translate_ranks(group, 1, &i, world, &ranks[i]);
    MPI_Group_free(&world);
    MPI_Group_free(&group);
}

struct comm comm_describe(MPI_Comm handle) {
    struct comm comm = {.handle = handle};
    if (handle == MPI_COMM_NULL)
        return comm;
    MPI_Group group;
    int is_inter;
    MPI_Comm_test_inter(handle, &is_inter);
    comm.is_inter = is_inter;
    MPI_Comm_rank(handle, &comm.rank);
    MPI_Comm_group(handle, &group);
    MPI_Comm_size(handle, &comm.size);
    world_ranks_of(group, comm.size, comm.members);
    (is_inter ? MPI_Comm_remote_group : MPI_Comm_group)(handle, &group);
    (is_inter ? MPI_Comm_remote_size : MPI_Comm_size)(handle, &comm.peer_count);
    world_ranks_of(group, comm.peer_count, comm.peers);
    return comm;
}

MPI_Comm comm_duplicate(const struct comm *parent) {
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    if (parent->handle == MPI_COMM_NULL)
        return made;
    switch (roll(3 + HAS_MPI4)) {
    case 0:
        FEATURE(MPI_Comm_dup, parent->handle, &made);
        break;
    case 1:
        FEATURE(MPI_Comm_dup_with_info, parent->handle, MPI_INFO_NULL, &made);
        break;
#if HAS_MPI4
    case 3:
        FEATURE(MPI_Comm_idup_with_info, parent->handle, MPI_INFO_NULL, &made, &request);
        break;
#endif
    default:
        FEATURE(MPI_Comm_idup, parent->handle, &made, &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return made;
}

/* Some of the parent's members, rotated, from first to before last. */
static MPI_Group group_of(const struct comm *parent, int first, int last) {
    int ranks[MAX_RANKS], turn = roll_for(0, 0, parent->size);
    if (parent->is_inter && must_do_without("reordered intercommunicators"))
        turn = 0;
    for (int i = first; i < last; i++)
        ranks[i - first] = (i + turn) % parent->size;
    MPI_Group all, some;
    MPI_Comm_group(parent->handle, &all);
    MPI_Group_incl(all, last - first, ranks, &some);
    MPI_Group_free(&all);
    return some;
}

static bool is_member(MPI_Group group) {
    int rank;
    MPI_Group_rank(group, &rank);
    return rank != MPI_UNDEFINED;
}

MPI_Comm comm_subset(const struct comm *parent) {
    MPI_Comm made = MPI_COMM_NULL;
    if (parent->handle == MPI_COMM_NULL)
        return made;
    MPI_Group group = group_of(parent, parent->size > 1 && roll_for(0, 1, 2), parent->size);
    switch (roll(parent->is_inter ? 2 : 4 + HAS_MPI4)) {
    case 0:
        FEATURE(MPI_Comm_split, parent->handle, roll_own(8) ? roll_own(3) / 2 : MPI_UNDEFINED, roll_own(100), &made);
        break;
    case 1:
        FEATURE(MPI_Comm_create, parent->handle, group, &made);
        break;
    case 2:
        FEATURE(MPI_Comm_split_type, parent->handle, MPI_COMM_TYPE_SHARED, roll_own(100), MPI_INFO_NULL, &made);
        break;
#if HAS_MPI4
    case 4:
        if (is_member(group))
            FEATURE(MPI_Comm_create_from_group, group, "subset", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
        break;
#endif
    default:
        if (is_member(group))
            FEATURE(MPI_Comm_create_group, parent->handle, group, 7, &made);
    }
    MPI_Group_free(&group);
    return made;
}

static MPI_Comm bridge_groups(const struct comm *parent, MPI_Group local, MPI_Group remote) {
    MPI_Comm made, half;
#if HAS_MPI4
    if (roll(3) == 0) {
        FEATURE(MPI_Intercomm_create_from_groups, local, 0, remote, 0, "bridge", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
        return made;
    }
#endif
    MPI_Group all;
    int remote_leader;
    MPI_Comm_group(parent->handle, &all);
    MPI_Group_translate_ranks(remote, 1, (int[]){0}, all, &remote_leader);
    MPI_Group_free(&all);
    MPI_Comm_create(parent->handle, local, &half);
    FEATURE(MPI_Intercomm_create, half, 0, parent->handle, remote_leader, 0, &made);
    MPI_Comm_free(&half);
    return made;
}

/* Cuts the parent in two, and joins the parts in an intercommunicator. */
MPI_Comm comm_bridge(const struct comm *parent) {
    if (parent->handle == MPI_COMM_NULL || parent->size < 2)
        return MPI_COMM_NULL;
    int cut = 1 + roll(parent->size - 1);
    MPI_Group low = group_of(parent, 0, cut), high = group_of(parent, cut, parent->size);
    MPI_Comm made = is_member(low) ? bridge_groups(parent, low, high) : bridge_groups(parent, high, low);
    MPI_Group_free(&low);
    MPI_Group_free(&high);
    return made;
}

MPI_Comm comm_merge(const struct comm *parent) {
    MPI_Comm made = MPI_COMM_NULL;
    if (parent->handle != MPI_COMM_NULL)
        FEATURE(MPI_Intercomm_merge, parent->handle, is_first_group(parent) == roll(2), &made);
    return made;
}
