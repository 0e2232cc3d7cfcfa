// Package diff compares two runs, and judges whether the second is slower or sends more
// than the first.
//
// [Compare] takes the baseline and the new run, each as a [Side], and matches their
// phases and communicators. Its [Report] has a [Section] for the total and for each
// phase, and lists the doubts that weaken the comparison, such as missing ranks.
// Its [Times] say whether B is faster, and where the time went.
// [Report.Judge] holds the report against a [Gate] and adds a [Verdict].
// The report marshals as JSON; package diffview lays it out for people.
//
// The work grows with the records of the files: a uniform collective is never
// expanded into pairs.
package diff
