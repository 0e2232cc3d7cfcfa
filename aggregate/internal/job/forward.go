package job

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	preloadVariable = "LD_PRELOAD"
	asanVariable    = "ASAN_OPTIONS"
)

// allowPreload has AddressSanitizer start behind the shim. The shim's default says the
// same, but a program can have defaults of its own. The user's options come later, and win.
func allowPreload(options string) string {
	const anyOrder = "verify_asan_link_order=0"
	if strings.HasPrefix(options, anyOrder) {
		return options
	}
	return strings.TrimSuffix(anyOrder+":"+options, ":")
}

// commandLine is a command and its environment, while they are being adapted.
type commandLine struct {
	args    []string
	env     map[string]string
	library string
}

// preload puts the library first in a list, and drops other copies of it.
func (c *commandLine) preload(list string) string {
	others := slices.DeleteFunc(strings.FieldsFunc(list, func(r rune) bool { return r == ' ' || r == ':' }),
		func(path string) bool { return filepath.Base(path) == filepath.Base(c.library) })
	return strings.Join(append([]string{c.library}, others...), ":")
}

// adapted returns the user's value of a variable, with what the shim needs in it.
func (c *commandLine) adapted(name, value string) string {
	switch name {
	case preloadVariable:
		return c.preload(value)
	case asanVariable:
		return allowPreload(value)
	}
	return value
}

// assignment adapts NAME=value, and leaves any other text alone.
func (c *commandLine) assignment(text string) string {
	if name, value, found := strings.Cut(text, "="); found {
		return name + "=" + c.adapted(name, value)
	}
	return text
}

// needed returns the variables that every rank must have, less those that the
// user's own entries, NAME or NAME=value, pass on.
func (c *commandLine) needed(entries []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.env)), func(name string) bool {
		return name != preloadVariable && name != asanVariable && !strings.HasPrefix(name, "GOMON_") ||
			slices.ContainsFunc(entries, func(entry string) bool { return strings.HasPrefix(entry+"=", name+"=") })
	})
}

// extend adds the needed variables to a list of entries.
func (c *commandLine) extend(list, separator string) string {
	entries := slices.DeleteFunc(strings.Split(list, separator), func(entry string) bool { return entry == "" })
	for i := range entries {
		entries[i] = c.assignment(entries[i])
	}
	return strings.Join(append(entries, c.needed(entries)...), separator)
}

// findLauncher returns the position of the launcher, which may follow a command such as time.
func findLauncher(args []string) (int, launcher) {
	for i, word := range args {
		if kind := identify(word); kind != unknown {
			return i, kind
		}
	}
	return 0, unknown
}

// forward has the launcher take the preload and the settings to other hosts.
func (c *commandLine) forward() launcher {
	at, kind := findLauncher(c.args)
	programs := parts(c.args[at+1:])
	switch kind {
	case unknown:
		return kind
	case openMPI:
		c.forwardOpenMPI(programs, ompiSettings(c.args[at]))
	case hydra:
		c.forwardHydra(programs)
	case srun:
		c.forwardSrun(programs)
	}
	args := slices.Clone(c.args[:at+1])
	for _, p := range programs {
		args = append(append(args, p.words...), ":")
	}
	c.args = args[:len(args)-1]
	return kind
}

// forwardOpenMPI uses -x, which in version 4 holds for one program only. That
// version also refuses -x beside mca_base_env_list, and ignores it before --app.
func (c *commandLine) forwardOpenMPI(programs []part, settings map[string]string) {
	const envList = "mca_base_env_list"
	var given *string
	useList := settings[envList] != ""
	for _, p := range programs {
		for _, o := range p.all("mca", "gmca", "omca") {
			if len(o.operands) == 2 {
				if settings[o.operands[0]] = o.operands[1]; o.operands[0] == envList {
					given = &o.operands[1]
				}
			}
		}
		for _, o := range p.all("app") {
			text, _ := os.ReadFile(o.operands[0]) // the launcher will say what is wrong
			useList = useList || !slices.Contains(strings.Fields(string(text)), "-x")
		}
		for _, o := range p.all("x") {
			o.operands[0] = c.assignment(o.operands[0])
		}
	}
	list := c.extend(cmp.Or(settings[envList], c.env["OMPI_MCA_"+envList]), cmp.Or(settings[envList+"_delimiter"], ";"))
	switch {
	case given != nil:
		*given = list
	case useList || c.env["OMPI_MCA_"+envList] != "":
		c.env["OMPI_MCA_"+envList] = list
	default:
		for i, p := range programs {
			var own, added []string
			for _, o := range p.all("x") {
				own = append(own, o.operands[0])
			}
			for _, name := range c.needed(own) {
				added = append(added, "-x", name+"="+c.env[name])
			}
			programs[i].words = slices.Concat(added, p.words)
		}
	}
}

// forwardHydra names the variables, although Hydra passes on all by default: an
// option or a site's setting can turn that off.
func (c *commandLine) forwardHydra(programs []part) {
	var own []string
	for _, p := range programs {
		for _, o := range p.all("genv", "env") {
			if o.operands[0] = c.assignment(o.operands[0]); len(o.operands) == 2 {
				o.operands[1] = c.adapted(o.operands[0], o.operands[1])
			}
			if o.name == "genv" {
				own = append(own, o.operands[0])
			}
		}
	}
	var added []string
	for _, name := range c.needed(own) {
		if c.env[name] != "" {
			added = append(added, "-genv", name, c.env[name])
		}
	}
	programs[0].words = slices.Concat(added, programs[0].words)
}

// forwardSrun has work only where the user, or sbatch, has narrowed --export.
func (c *commandLine) forwardSrun(programs []part) {
	widen := func(list string) string {
		if strings.EqualFold(list, "NONE") {
			list = ""
		} else if strings.EqualFold(list, "ALL") {
			return list
		}
		return c.extend(list, ",")
	}
	for _, name := range []string{"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"} {
		if c.env[name] != "" {
			c.env[name] = widen(c.env[name])
		}
	}
	list := cmp.Or(c.env["SRUN_EXPORT_ENV"], c.env["SLURM_EXPORT_ENV"])
	for _, p := range programs {
		for _, o := range p.all("export") {
			given, joined := strings.CutPrefix(o.operands[0], "--export=")
			list = widen(given)
			if o.operands[0] = list; joined {
				o.operands[0] = "--export=" + list
			}
		}
	}
	c.yieldTo(strings.Split(list, ","), len(programs) > 1)
}

// yieldTo lets the values in a list of --export hold. Beside ALL, srun prefers those
// of its environment, and so would drop the user's for one that only monagg has set.
func (c *commandLine) yieldTo(entries []string, othersNeedIt bool) {
	if !slices.ContainsFunc(entries, func(entry string) bool { return strings.EqualFold(entry, "ALL") }) {
		return
	}
	for _, entry := range entries {
		name, value, assigns := strings.Cut(entry, "=")
		if ours := c.adapted(name, ""); !assigns || ours == "" || c.env[name] != ours {
			continue
		}
		if c.env[name] = value; !othersNeedIt {
			delete(c.env, name) // srun itself was not meant to load the user's library
		}
	}
}
