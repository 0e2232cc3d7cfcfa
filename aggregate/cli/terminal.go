package cli

import (
	"io"
	"os"
	"strconv"

	"golang.org/x/term"

	"gomon/aggregate/internal/view/summary"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// screenOf returns what w can show, and whether it takes escape sequences.
func screenOf(w io.Writer) (screen summary.Screen, interactive bool) {
	screen = summary.Screen{Width: 80, Height: 80}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		screen.Width = columns
	}
	if !isTerminal(w) || os.Getenv("TERM") == "dumb" {
		return screen, false
	}
	if width, height, err := term.GetSize(int(w.(*os.File).Fd())); err == nil && width > 0 && height > 0 {
		screen.Width, screen.Height = width, height
	}
	screen.Color = os.Getenv("NO_COLOR") == ""
	return screen, true
}
