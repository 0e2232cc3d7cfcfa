package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/view/export"
	"gomon/aggregate/internal/view/figure"
	"gomon/monitor/prof"
)

func indexOf(name string, names []string) (int, error) {
	if i := slices.Index(names, strings.ToLower(strings.TrimSpace(name))); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("choose from %s", strings.Join(names, ", "))
}

// choice is a flag whose value is a position in a list of names.
type choice[T ~uint8 | ~int] struct {
	value *T
	names []string
}

func (c choice[T]) String() string { return c.names[*c.value] }
func (c choice[T]) Type() string   { return strings.Join(c.names, "|") }

func (c choice[T]) Set(name string) error {
	i, err := indexOf(name, c.names)
	*c.value = T(i)
	return err
}

// kindsFlag is a list of kinds, which may be given more than once.
type kindsFlag struct{ kinds *prof.Kinds }

func (k kindsFlag) String() string { return strings.Join(aggregate.KindNames(*k.kinds), ",") }
func (k kindsFlag) Type() string   { return "KINDS" }

func (k kindsFlag) Set(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		kind, err := indexOf(name, aggregate.KindNames(^prof.Kinds(0)))
		if err != nil {
			return err
		}
		*k.kinds |= prof.KindsOf(prof.Kind(kind))
	}
	return nil
}

func formatNames() []string {
	var names []string
	for _, f := range export.Formats {
		names = append(names, f.Name)
	}
	return names
}

// scaleFlag declares --scale, and returns what gives the options of a picture.
func scaleFlag(flags *pflag.FlagSet) func(aggregate.Metric) figure.Options {
	var linear int
	flags.Var(choice[int]{&linear, []string{"log", "linear"}}, "scale", "of the colours in png and svg")
	return func(metric aggregate.Metric) figure.Options {
		return figure.Options{Metric: metric, Linear: linear == 1}
	}
}

// timeFlag is a duration. As in GOMON_INTERVAL, a number alone is seconds.
type timeFlag struct{ value *time.Duration }

func (t timeFlag) String() string { return t.value.String() }
func (t timeFlag) Type() string   { return "TIME" }

func (t timeFlag) Set(text string) (err error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	if *t.value, err = time.ParseDuration(text); err != nil {
		return errors.New("give a time such as 500ms, 30s or 5m")
	}
	return nil
}

// checkOutput refuses a path of -o at which no file can be written.
func checkOutput(path, example string) error {
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("-o %q is not a file: give a name such as %s, or - for standard output", path, example)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("-o %s: %w", path, err)
	}
	return nil
}
