package surveyview

import (
	_ "embed"
	"html/template"
	"io"

	"gomon/aggregate/internal/analysis/survey"
)

//go:embed page.html
var pageText string

// WritePage writes the tables with their plots, as one page that needs no network and runs no script.
func WritePage(out io.Writer, s *survey.Survey, top int) error {
	page := template.Must(template.New("").Parse(pageText))
	return page.Execute(out, map[string]any{"Headline": headline(s), "Sections": sections(s, top), "Damaged": s.Damaged[:min(top, len(s.Damaged))]})
}

// bar is a row with the lengths of its bars, in percent of the section's longest.
type bar struct {
	Cells       []string
	Whole, Part float64
}

// Bars returns the rows for the page.
func (c *section) Bars() (bars []bar) {
	longest := 1e-12
	for _, r := range c.Rows {
		longest = max(longest, r.whole)
	}
	for _, r := range c.Rows {
		bars = append(bars, bar{r.Cells, 100 * r.whole / longest, 100 * r.part / longest})
	}
	return bars
}
