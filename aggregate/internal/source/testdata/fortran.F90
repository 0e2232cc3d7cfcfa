module grid
  use iso_c_binding
  interface
    subroutine here(name, line, outer, outer_line) bind(c)
      import
      character(kind=c_char) :: name(*), outer(*)
      integer(c_int), value :: line, outer_line
    end subroutine
  end interface
  character(2), parameter :: none = '-'//c_null_char
contains
  subroutine swap()
    call here('grid::swap'//c_null_char, __LINE__, none, 0)
    !$omp parallel num_threads(1)
    call here('grid::swap'//c_null_char, __LINE__, none, 0)
    !$omp end parallel
  end subroutine
end module

program solver
  use grid
  call here('solver'//c_null_char, __LINE__, none, 0)
  call swap()
  !$omp parallel num_threads(1)
  call here('solver'//c_null_char, __LINE__, none, 0)
  !$omp end parallel
end program
