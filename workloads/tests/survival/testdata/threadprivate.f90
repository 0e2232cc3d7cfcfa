! Does what harm.c does, with 4 MB of data in each thread.
program threadprivate
  use mpi
  implicit none
  character, save :: payload(4000000)
  !$omp threadprivate(payload)
  character :: received(2)
  integer :: bytes, error

  call MPI_Init(error)
  payload(1:2) = ['p', 'a']
  do bytes = 1, 2
    call MPI_Sendrecv(payload, bytes, MPI_CHARACTER, 0, 0, received, bytes, MPI_CHARACTER, 0, 0, MPI_COMM_SELF, &
                      MPI_STATUS_IGNORE, error)
    print '(i0, 1x, 2a)', error, received(1:bytes)
  end do
  call MPI_Finalize(error)
end program
