// Package watch follows running ranks through their counter files and host files. It only reads.
package watch
