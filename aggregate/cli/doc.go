// Package cli is monagg's command line.
package cli
