package placeview

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gomon/aggregate/internal/analysis/place"
)

var (
	// hostName admits nothing that a shell or a launcher's file would take for syntax.
	hostName     = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@-]{0,254}$`)
	spacedSymbol = regexp.MustCompile(`\s*([=:])\s*`)
)

// ReadHosts reads a host file of Open MPI, Hydra, PBS or Slurm. The name is for errors.
func ReadHosts(in io.Reader, name string) ([]place.Node, error) {
	var nodes []place.Node
	index, counted, number := map[string]int{}, false, 0
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Split(scanAnyLines)
	for lines.Scan() {
		number++
		node, err := parseHost(lines.Text())
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if node.Name == "" {
			continue
		}
		at, repeated := index[node.Name]
		if !repeated {
			at, index[node.Name] = len(nodes), len(nodes)
			nodes = append(nodes, place.Node{Name: node.Name})
		}
		counted = counted || repeated || node.Slots > 0
		if nodes[at].Slots += max(1, node.Slots); len(nodes) > place.MaxNodes || nodes[at].Slots > place.MaxSlots {
			return nil, fmt.Errorf("%s:%d: the limit is %d hosts of %d slots", name, number, place.MaxNodes, place.MaxSlots)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s:%d: the line is too long for a host file", name, number+1)
	} else if err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nil, fmt.Errorf("%s lists no host", name)
	}
	if !counted {
		for i := range nodes {
			nodes[i].Slots = 0
		}
	}
	return nodes, nil
}

// scanAnyLines is bufio.ScanLines, with a lone CR as a line end too.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// parseHost returns the zero Node for a line without a host.
func parseHost(line string) (place.Node, error) {
	line, _, _ = strings.Cut(line, "#")
	fields := strings.Fields(spacedSymbol.ReplaceAllString(line, "$1"))
	if len(fields) == 0 {
		return place.Node{}, nil
	}
	name, count, given := strings.Cut(fields[0], ":")
	switch {
	case strings.ContainsAny(name, "[,"):
		return place.Node{}, errors.New("give one host on each line, as scontrol show hostnames does")
	case !hostName.MatchString(name):
		return place.Node{}, fmt.Errorf("%.80q is not a host name", name)
	}
	for _, field := range fields[1:] {
		key, value, paired := strings.Cut(strings.ToLower(field), "=")
		switch {
		case !paired && given:
			return place.Node{}, fmt.Errorf("%.80q is not of the form KEY=VALUE", field)
		case !paired:
			count, given = field, true
		case slices.Contains([]string{"slots", "cpu", "count"}, key), !given && (key == "max_slots" || key == "max-slots"):
			count, given = value, true
		case !slices.Contains([]string{"max_slots", "max-slots", "port", "user", "username", "ifhn", "binding"}, key):
			return place.Node{}, fmt.Errorf("unknown setting %.80q: the number of ranks is slots=N", key)
		}
	}
	slots, err := strconv.Atoi(count)
	if given && (err != nil || slots < 1 || slots > place.MaxSlots) {
		return place.Node{}, fmt.Errorf("%.80q is not a number of slots from 1 to %d", count, place.MaxSlots)
	}
	return place.Node{Name: name, Slots: slots}, nil
}
