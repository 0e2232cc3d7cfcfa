// Package slurm tests gomon under a real Slurm of three nodes. Run it with "make test-slurm".
package slurm
