// Package history keeps runs in a bbolt database, and gives their profiles back as
// they were read.
//
// A [DB] names the file, which is open only during a call. To store a run, [Load]
// it, let [Entry.Describe] sum it up, and give the [Entry] and [Intake.Profiles] to
// [DB.Add]. [DB.List] and [Trend] need only the entries. [DB.Profiles], as the
// Stored of an [aggregate.Loader], makes "@name" a path, and [DB.Export] writes the
// files again.
//
// docs/history.md specifies the schema.
package history
