// Package manual turns a description of monagg's commands into man pages and shell
// completion, so that neither can differ from the program.
package manual
