package manual

import (
	"fmt"
	"strings"
)

// Zsh returns the completion script for zsh, to be sourced or kept in $fpath.
func Zsh(program Command) string {
	var b strings.Builder
	b.WriteString("#compdef monagg\n")
	for _, c := range program.all() {
		fmt.Fprintf(&b, "\n_%s() {\n", c.joined("_"))
		if c.Commands != nil {
			writeZshCommands(&b, c)
		}
		b.WriteString("\t_arguments -S")
		if c.Wraps {
			b.WriteString(" -A '-*'")
		}
		for _, spec := range zshSpecs(c) {
			b.WriteString(" \\\n\t\t" + quote(spec))
		}
		b.WriteString("\n}\n")
	}
	return b.String() + "\nif [[ $funcstack[1] == _monagg ]]; then _monagg \"$@\"; else compdef _monagg monagg; fi\n"
}

// writeZshCommands offers the commands below c, or hands over to the one that was chosen.
func writeZshCommands(b *strings.Builder, c Command) {
	b.WriteString("\tlocal -a choices=(\n")
	for _, below := range c.Commands {
		fmt.Fprintf(b, "\t\t%s\n", quote(below.name()+":"+below.Purpose))
	}
	fmt.Fprintf(b, `	)
	local chosen=_%s_$words[2]
	if (( CURRENT == 2 )); then
		_describe command choices
	elif (( $+functions[$chosen] )); then
		shift words
		(( CURRENT-- ))
		$chosen
		return
	fi
`, c.joined("_"))
}

var zshEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`)

func zshSpecs(c Command) []string {
	var specs []string
	for _, f := range c.flags() {
		for _, spelling := range f.spellings {
			takes, value := "", ""
			if f.value != "" {
				takes, value = "+", ":"+zshEscapes.Replace(f.value)+":"+zshValue(f)
				if strings.HasPrefix(spelling, "--") {
					takes = "="
				}
			}
			specs = append(specs, "*"+spelling+takes+"["+zshEscapes.Replace(f.usage)+"]"+value)
		}
	}
	switch {
	case c.Wraps:
		return append(specs, "*::command:{ [[ $words[1] != -- ]] || { shift words; (( CURRENT-- )) }; _normal }")
	case c.takesFiles():
		return append(specs, "*:file:_files")
	}
	return append(specs, "*:operand:("+strings.Join(c.Choices, " ")+")")
}

func zshValue(f flag) string {
	switch {
	case f.choices != nil:
		return "(" + strings.Join(f.choices, " ") + ")"
	case f.takesFolder():
		return "_files -/"
	case f.takesFile():
		return "_files"
	}
	return " "
}
