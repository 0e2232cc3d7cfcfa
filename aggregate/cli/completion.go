package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/internal/manual"
	"gomon/monitor/prof"
)

var shells = []string{"bash", "zsh"}

var shellOperand = operands{"SHELL", "name a shell: bash or zsh", "SHELL is bash or zsh. The script completes commands, flags and their values."}

const completionExamples = `
  source <(monagg completion bash)   in this shell, or in ~/.bashrc
  source <(monagg completion zsh)    the same for zsh, after compinit
`

// This command reads the table, so Go does not let it stand in the table's initializer.
func init() {
	commands = append(commands, command{"completion", "Write the script that completes monagg's words in a shell", shellOperand, completionExamples, setupCompletion})
}

func setupCompletion(*pflag.FlagSet) func(*App, []string) error {
	return func(a *App, args []string) error {
		shell, err := indexOf(args[0], shells)
		if err != nil || len(args) > 1 {
			return fmt.Errorf("cannot complete for %q; %s", args, shellOperand.missing)
		}
		return a.print([]func(manual.Command) string{manual.Bash, manual.Zsh}[shell](Manual()))
	}
}

// Manual describes monagg with all its commands and flags.
func Manual() manual.Command {
	program := describeCommand("monagg", commands[0], commands)
	program.Purpose = "Record, merge and show the traffic of MPI jobs"
	program.Details = "Without a command, monagg does what monagg " + commands[0].name + " does.\n\n" + program.Details
	return program
}

func describeCommand(invocation string, c command, below []command) manual.Command {
	flags, _ := c.declare(invocation)
	described := manual.Command{
		Invocation: invocation, Purpose: c.purpose, Operands: c.operands.name, Details: c.operands.help,
		Examples: c.examples, Flags: flags, Wraps: c.operands == runOperands,
	}
	switch c.operands {
	case shellOperand:
		described.Choices = shells
	case historyOperands:
		described.Details, below = "", historyCommands // the help is their list
	}
	for _, c := range below {
		described.Commands = append(described.Commands, describeCommand(invocation+" "+c.name, c, nil))
	}
	return described
}

// Choices lists the values for a shell to complete.
func (c choice[T]) Choices() []string { return c.names }

// Choices lists the values for a shell to complete.
func (kindsFlag) Choices() []string { return aggregate.KindNames(^prof.Kinds(0)) }
