// Package manual turns a description of monagg's commands into man pages and shell
// completion, so that neither can differ from the program.
//
// The description is a tree of [Command] values. [Pages] renders it as man pages,
// and [Bash] and [Zsh] as completion scripts.
package manual
