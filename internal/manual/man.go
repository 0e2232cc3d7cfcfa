package manual

import (
	"fmt"
	"strings"
)

// Pages returns a page of section 1 for each command, by file name.
func Pages(program Command, version string) map[string]string {
	pages := map[string]string{}
	for _, c := range program.all() {
		pages[c.joined("-")+".1"] = page(program, c, version)
	}
	return pages
}

func page(program, c Command, version string) string {
	var b strings.Builder
	// Each argument is text, which may begin a line.
	write := func(format string, texts ...any) {
		for i, text := range texts {
			texts[i] = Roff(fmt.Sprint(text))
		}
		fmt.Fprintf(&b, format+"\n", texts...)
	}
	write(".TH \"%s\" 1 \"\" \"gomon %s\" \"gomon manual\"\n.nh\n.ad l", strings.ToUpper(c.joined("-")), version)
	write(".SH NAME\n%s \\- %s", c.joined("-"), c.Purpose)
	write(".SH SYNOPSIS\n.B %s\n[FLAGS] %s", c.Invocation, c.Operands)
	if c.Details != "" {
		write(".SH DESCRIPTION\n%s", c.Details)
	}
	if c.Commands != nil {
		write(".SH COMMANDS")
	}
	for _, below := range c.Commands {
		write(".TP\n.BR %s (1)\n%s.", below.joined("-"), below.Purpose)
	}
	write(".SH FLAGS")
	for _, f := range c.flags() {
		write(".TP\n\\fB%s\\fR \\fI%s\\fR\n%s", strings.Join(f.spellings, ", "), f.value, f.usage)
		if f.standard != "" {
			write("(default %s)", f.standard)
		}
	}
	write(".SH EXAMPLES")
	for line := range strings.Lines(strings.Trim(c.Examples, "\n")) {
		example, remark, _ := strings.Cut(strings.TrimSpace(line), "  ")
		write(".TP\n\\fB%s\\fR\n\\&%s", example, strings.TrimSpace(remark))
	}
	if c.Wraps {
		write(".SH EXIT STATUS\nThat of the command that was run.")
	} else {
		write(".SH EXIT STATUS\n0 when done, 1 when a gate failed, 2 for bad usage or input.")
	}
	write(".SH SEE ALSO")
	if c.Invocation != program.Invocation {
		write(".BR %s (1),", program.Invocation)
	}
	write(".BR libgomon (7)")
	return b.String()
}

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`,
	"\n\n", "\n.PP\n\\&", "\n.", "\n\\&.")

// Roff escapes text so that a man page shows it as it is, fit to be copied into a shell.
func Roff(text string) string { return roffEscapes.Replace("\n" + text)[1:] }
