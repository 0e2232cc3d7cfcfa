module grid
#if defined(USE_F08)
  use mpi_f08
#define REQUEST type(MPI_Request)
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
#ifndef REQUEST
#define REQUEST integer
#endif
contains
  subroutine swap(peer)
    integer :: peer, mine(5), theirs(5), i, e
    REQUEST :: requests(2)
    mine = 0
    do i = 1, 100
      call MPI_Irecv(theirs, 5, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1), e) ! site: MPI_Irecv grid::swap 100 0
      call MPI_Isend(mine, 5, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2), e) ! site: MPI_Isend grid::swap 100 2000
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e) ! site: MPI_Waitall grid::swap 100 0
      call MPI_Allreduce(mine, theirs, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e) ! site: MPI_Allreduce grid::swap 100 800
      call MPI_Allreduce(mine, theirs, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e) ! site: MPI_Allreduce grid::swap 100 800
    end do
  end subroutine
end module

program solver
  use grid
  integer :: rank, e
  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Barrier(MPI_COMM_WORLD, e) ! site: MPI_Barrier solver 1 0
  call swap(1 - rank)
  call MPI_Barrier(MPI_COMM_WORLD, e) ! site: MPI_Barrier solver 1 0
  call MPI_Finalize(e)
end program
