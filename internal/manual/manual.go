package manual

import (
	"strings"

	"github.com/spf13/pflag"
)

// Command describes the program, or one of its commands.
type Command struct {
	Invocation        string // such as "monagg history add"
	Purpose           string
	Operands, Details string
	Examples          string
	Flags             *pflag.FlagSet
	Choices           []string // the operands, if they come from a fixed list
	Wraps             bool     // the operands are a command to run, whose exit status is passed on
	Commands          []Command
}

// name returns the last word of the invocation.
func (c Command) name() string { return c.Invocation[strings.LastIndex(c.Invocation, " ")+1:] }

// joined returns the invocation as one word.
func (c Command) joined(with string) string { return strings.ReplaceAll(c.Invocation, " ", with) }

// all returns c and every command below it.
func (c Command) all() []Command {
	all := []Command{c}
	for _, below := range c.Commands {
		all = append(all, below.all()...)
	}
	return all
}

// takesFiles is false for a command whose operands are names of another kind.
func (c Command) takesFiles() bool {
	return c.Choices == nil && c.Operands != "COMMAND" && !strings.Contains(c.Operands, "NAME") && !strings.Contains(c.Operands, "PATTERN")
}

// flag is what the manuals say of a flag.
type flag struct {
	spellings []string // "-o", "--output"
	value     string   // its placeholder; empty for a switch
	usage     string
	standard  string // the default, if it is worth stating
	choices   []string
}

func (c Command) flags() []flag {
	var flags []flag
	c.Flags.VisitAll(func(p *pflag.Flag) {
		f := flag{spellings: []string{"--" + p.Name}}
		if p.Shorthand != "" {
			f.spellings = []string{"-" + p.Shorthand, "--" + p.Name}
		}
		if f.value, f.usage = pflag.UnquoteUsage(p); p.NoOptDefVal != "" {
			f.value = ""
		}
		switch p.DefValue {
		case "", "0", "0s", "false", "[]":
		default:
			f.standard = p.DefValue
		}
		if value, ok := p.Value.(interface{ Choices() []string }); ok {
			f.choices = value.Choices()
		}
		flags = append(flags, f)
	})
	return flags
}

func (f flag) takesFolder() bool { return f.value == "DIR" }
func (f flag) takesFile() bool   { return f.value == "FILE" || f.value == "PATH" }

// quote makes text one word of a shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
