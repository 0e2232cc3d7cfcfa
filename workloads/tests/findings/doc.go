// Package findings tests that monagg names the fault of a slow program, and none of a healthy one.
package findings
