// Package units writes numbers for people, the same way in every report: sizes with
// [Bytes], shares with [Percent], and long counts with [InThrees].
package units
