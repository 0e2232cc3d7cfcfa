// Package apps checks gomon's counts on real applications. Their packages are
// large, so the tests have the build tag "matrix", which make test-matrix sets.
//
// Under Open MPI, gomon and the library's own monitor watch the same run, and every E and I
// line must be equal. The tests select pairwise all-to-all algorithms, because that monitor
// counts the pieces of the linear ones as E.
//
//   - LAMMPS: the melt example, 8 ranks. Checked against Open MPI's monitor: 184,173,408
//     bytes in 25,344 E messages.
//   - GROMACS: 1,728 water molecules with PME, 6 ranks. Checked against Open MPI's monitor.
//   - MUMPS (Fortran): a Poisson problem of 3,600 unknowns, 4 ranks. Checked against Open
//     MPI's monitor.
//   - ScaLAPACK: its test of LU, 4 ranks. Checked against Open MPI's monitor.
//   - IMB-MPI1: three point-to-point and three collective benchmarks, 3 ranks. Checked
//     against counts worked out from its options.
package apps
