// Package spool tests site mode on one host: what the spool gets, and that the
// user sees nothing of it. Several hosts and users are in package slurm.
package spool
