// Package summary renders runs, phases and matrices for people at a terminal.
//
// The methods of a [Style] each return one block of text, such as the [Style.Digest]
// that follows the [Lead] of a one-page summary, the [Style.Overview]
// of a run, [Style.Phase], [Style.HeatMap] within a [Screen], or [Style.Live] for a
// running job. Programs should read [gomon/aggregate/internal/view/export]'s formats instead. All
// text that comes from a profile passes through [units.Printable].
package summary
