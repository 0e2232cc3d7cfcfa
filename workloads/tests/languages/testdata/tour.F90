! The tour of tour_test.go, through the binding that MPIF_H, USE_MPI or USE_F08
! picks. With PLUGIN it is a library, and its host starts and ends MPI.
#ifdef USE_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

module steps
#if defined(USE_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer :: rank, left, right, e
  integer, asynchronous :: a(64) = 0, b(64) = 0

contains

  subroutine pass(datatype, count)
    HANDLE(MPI_Datatype) :: datatype
    HANDLE(MPI_Request) :: request
    integer :: count
    call MPI_Type_commit(datatype, e)
    call MPI_Isend(a, 1, datatype, right, 0, MPI_COMM_WORLD, request, e)
    call MPI_Recv(b, count, MPI_INTEGER, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)
    call MPI_Wait(request, MPI_STATUS_IGNORE, e)
    call MPI_Type_free(datatype, e)
  end subroutine

  subroutine sends()
    HANDLE(MPI_Datatype) :: datatype
    HANDLE(MPI_Request) :: requests(2)
    HANDLE(MPI_Comm) :: reversed
    integer :: c(9)
    ! For a section, MPICH's mpi_f08 makes a datatype of its own.
    c = 0
    call MPI_Sendrecv(c(1:9:2), 5, MPI_INTEGER, right, 0, b, 5, MPI_INTEGER, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)

    call MPI_Type_vector(2, 1, 3, MPI_INTEGER, datatype, e)
    call pass(datatype, 2)
    call MPI_Type_contiguous(7, MPI_INTEGER, datatype, e)
    call pass(datatype, 7)

    call MPI_Recv_init(b, 3, MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(1), e)
    call MPI_Send_init(a, 3, MPI_INTEGER, right, 0, MPI_COMM_WORLD, requests(2), e)
    call MPI_Start(requests(1), e)
    call MPI_Start(requests(2), e)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
    call MPI_Startall(2, requests, e)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
    call MPI_Request_free(requests(1), e)
    call MPI_Request_free(requests(2), e)

    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, e)
    call MPI_Comm_set_name(reversed, 'reversed', e)
    call MPI_Send(a, 6, MPI_INTEGER, merge(1, MPI_PROC_NULL, rank == 2), 0, reversed, e)
    if (rank == 1) call MPI_Recv(b, 6, MPI_INTEGER, 0, 0, reversed, MPI_STATUS_IGNORE, e)
    call MPI_Comm_free(reversed, e)
  end subroutine

  ! Beside MPI_IN_PLACE, a count of 9 shows if it was taken for a buffer.
  subroutine collectives()
    HANDLE(MPI_Datatype) :: sent(3), received(3)
    HANDLE(MPI_Request) :: request
    HANDLE(MPI_Comm) :: ring
    integer :: ones(3) = 1, nines(3) = 9, places(3) = [0, 8, 16], counts(3)
    call MPI_Bcast(a, 7, MPI_INTEGER, 1, MPI_COMM_WORLD, e)
    call MPI_Allreduce(MPI_IN_PLACE, a, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
    call MPI_Allgather(MPI_IN_PLACE, 9, MPI_INTEGER, a, 3, MPI_INTEGER, MPI_COMM_WORLD, e)
    if (rank == 0) then
      call MPI_Gather(MPI_IN_PLACE, 9, MPI_INTEGER, a, 4, MPI_INTEGER, 0, MPI_COMM_WORLD, e)
    else
      call MPI_Gather(a, 4, MPI_INTEGER, b, 0, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD, e)
    end if
    counts = rank + [1, 2, 3]
    call MPI_Alltoallv(MPI_IN_PLACE, nines, places, MPI_INTEGER, a, counts, places, MPI_INTEGER, MPI_COMM_WORLD, e)
    sent = [MPI_INTEGER, MPI_DOUBLE_PRECISION, MPI_CHARACTER]
    received = sent(rank + 1)
    call MPI_Alltoallw(a, ones, places, sent, b, ones, places, received, MPI_COMM_WORLD, e)
    call MPI_Ibarrier(MPI_COMM_WORLD, request, e)
    call MPI_Wait(request, MPI_STATUS_IGNORE, e)

    call MPI_Cart_create(MPI_COMM_WORLD, 1, [3], [.true.], .false., ring, e)
    call MPI_Neighbor_alltoall(a, 5, MPI_INTEGER, b, 5, MPI_INTEGER, ring, e)
    call MPI_Comm_free(ring, e)
  end subroutine

  subroutine one_sided()
    HANDLE(MPI_Win) :: window
    integer, asynchronous, save :: exposed(64) = 0
    call MPI_Win_create(exposed, 256_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, e)
    call MPI_Win_fence(0, window, e)
    call MPI_Put(a, 2, MPI_INTEGER, right, 0_MPI_ADDRESS_KIND, 2, MPI_INTEGER, window, e)
    call MPI_Get(b, 3, MPI_INTEGER, right, 8_MPI_ADDRESS_KIND, 3, MPI_INTEGER, window, e)
    call MPI_Accumulate(a, 4, MPI_INTEGER, right, 16_MPI_ADDRESS_KIND, 4, MPI_INTEGER, MPI_SUM, window, e)
    call MPI_Fetch_and_op(a(1), b(9), MPI_INTEGER, right, 24_MPI_ADDRESS_KIND, MPI_NO_OP, window, e)
    call MPI_Win_fence(0, window, e)
    call MPI_Win_free(window, e)
  end subroutine

  subroutine io()
    HANDLE(MPI_File) :: file
    call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, e)
    call MPI_File_write_at_all(file, int(16 * rank, MPI_OFFSET_KIND), a, 8, MPI_INTEGER, MPI_STATUS_IGNORE, e)
    call MPI_File_write_ordered(file, a, 8, MPI_INTEGER, MPI_STATUS_IGNORE, e)
    call MPI_File_close(file, e)
  end subroutine

  subroutine at_finalize(comm, key, attribute, state, error)
    HANDLE(MPI_Comm) :: comm
    integer :: key, error
    integer(MPI_ADDRESS_KIND) :: attribute, state
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end subroutine

  subroutine tour() bind(C)
    integer :: key
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
    right = modulo(rank + 1, 3)
    left = modulo(rank - 1, 3)
    call sends()
    call collectives()
    call one_sided()
    call io()
    call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, key, 0_MPI_ADDRESS_KIND, e)
    call MPI_Comm_set_attr(MPI_COMM_SELF, key, 0_MPI_ADDRESS_KIND, e)
  end subroutine
end module

#ifndef PLUGIN
program main
  use steps
  call MPI_Init(e)
  call tour()
  call MPI_Finalize(e)
end program
#endif
