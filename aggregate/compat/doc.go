// Package compat makes the files that users of Open MPI's monitor get from its two
// scripts, aggregate_profile and profile2mat.
//
// For the first, [FindMerges] finds the files of the ranks under a prefix, and
// [Merge.Write] joins them. For the second, [ReadTraffic] reads a joined file, and
// [Traffic.WriteMat] writes a matrix of one of its [Traffic.Layers], under a name
// from [MatNames].
package compat
