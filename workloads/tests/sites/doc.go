// Package sites tests that calls are attributed to the right function, file and line, from the shim to monagg export.
package sites
