package manual

import (
	_ "embed" // for the fixed parts of the scripts
	"fmt"
	"strings"
)

//go:embed complete.bash
var bashLogic string

// Bash returns the completion script for bash.
func Bash(program Command) string {
	var b strings.Builder
	b.WriteString("# Sets what may follow the command $1, and its flag $2.\n_monagg_describe() {\n")
	b.WriteString("\tcommands= flags= operands= value=\n\tcase $1 in\n")
	for _, c := range program.all() {
		var commands, spellings []string
		for _, below := range c.Commands {
			commands = append(commands, below.name())
		}
		var values strings.Builder
		for _, f := range c.flags() {
			spellings = append(spellings, f.spellings...)
			if f.value != "" {
				fmt.Fprintf(&values, "\t\t%s) value=%s ;;\n", strings.Join(f.spellings, "|"), quote(bashValue(f)))
			}
		}
		fmt.Fprintf(&b, "\t%s)\n\t\tcommands=%s operands=%s\n\t\tflags=%s\n\t\tcase $2 in\n%s\t\tesac ;;\n", quote(c.Invocation),
			quote(strings.Join(commands, " ")), quote(bashOperands(c)), quote(strings.Join(spellings, " ")), &values)
	}
	return b.String() + "\tesac\n}\n\n" + bashLogic
}

func bashValue(f flag) string {
	switch {
	case f.choices != nil:
		return strings.Join(f.choices, " ")
	case f.takesFolder():
		return ":folder"
	case f.takesFile():
		return ":file"
	}
	return ":other"
}

func bashOperands(c Command) string {
	switch {
	case c.Wraps:
		return ":command"
	case c.takesFiles():
		return ":file"
	}
	return strings.Join(c.Choices, " ")
}
