// Package languages tests that each call counts once, whichever language makes it.
package languages
