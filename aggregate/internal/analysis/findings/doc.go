// Package findings says why a phase was slow, in time that is linear in its profiles.
// docs/monagg.md gives the rules.
package findings
