// Package report writes a run as one HTML page that needs no network.
//
// The page holds the traffic as the profiles do, a uniform collective as one entry
// for each rank, and its script adds up whatever the reader chooses.
package report
