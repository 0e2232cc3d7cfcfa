// Package findings says why a phase was slow.
//
// [Of] returns its findings, ranked by the seconds that they cost, and
// [Diagnosis.Verdict] the gist in a few lines. Both read only the profiles, in time
// that is linear in them; pass a Cached phase if its sums are needed again.
// docs/monagg.md gives the rules.
package findings
