package cli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf16"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// ringText is phase 1 of a rank of three, by gomon or as Open MPI's monitor would write it.
func ringText(rank int, native bool) string {
	text := string(prof.Marshal(profile(rank, 3, 1)))
	if native {
		return text[strings.Index(text, "# POINT"):strings.Index(text, "#:comm")]
	}
	return text
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func tarred(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for i := 0; i < len(namesAndTexts); i += 2 {
		must.Succeed(t, w.WriteHeader(&tar.Header{Name: namesAndTexts[i], Size: int64(len(namesAndTexts[i+1]))}))
		_, err := w.Write([]byte(namesAndTexts[i+1]))
		must.Succeed(t, err)
	}
	must.Succeed(t, w.Close())
	return packed.String()
}

func inUTF16(text string, low, high int) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		var pair [2]byte
		pair[low], pair[high] = byte(unit), byte(unit>>8)
		data = append(data, pair[:]...)
	}
	return string(data)
}

// asLog takes a line from each rank in turn, behind its tag, amid the job's own.
func asLog(ranks []string, tag string) string {
	log := "E 0.5\nI 1 of 3 got 5 bytes\nR 2 = 0.98\n10%\r50%\r"
	for line := range 40 {
		for rank, text := range ranks {
			if lines := strings.SplitAfter(text, "\n"); line < len(lines)-1 {
				log += strings.ReplaceAll(tag, "N", fmt.Sprint(rank)) + lines[line]
			}
		}
	}
	return log + "12:30: done"
}

func TestEveryFormGivesTheSameMatrix(t *testing.T) {
	for _, native := range []bool{false, true} {
		r := []string{ringText(0, native), ringText(1, native), ringText(2, native)}
		all := strings.Join(r, "")
		for name, files := range map[string][]string{
			"joined":       {"x.prof", all},
			"old names":    {"x_1_0.prof", r[0], "x_1_1.prof", r[1], "x_1_2.prof", r[2]},
			"beside parts": {"x.prof", all, "x.0.prof", r[0], "x.1.prof", r[1], "x.2.prof", r[2]},
			"log":          {"x.log", asLog(r, "")},
			"Open MPI 4":   {"x.log", asLog(r, "[1,N]<stdout>:")},
			"Open MPI 5":   {"x.log", asLog(r, "[prterun-node7-41@1,N]<stderr>: ")},
			"timestamps":   {"x.log", asLog(r, "Mon Jan  5 09:30:00 2026[1,N]<stdout>:")},
			"srun":         {"x.log", asLog(r, "  N: ")},
			"Hydra":        {"x.log", asLog(r, "[N] ")},
			"no newline":   {"x.log", strings.ReplaceAll(all, "\nE\t", "\nworking...E\t")},
			"spaces":       {"x.prof", strings.ReplaceAll(all, "\t", "   ")},
			"hard spaces":  {"x.prof", strings.ReplaceAll(all, " bytes\t", "\u00a0bytes\u00a0")},
			"CRLF and BOM": {"x.prof", "\ufeff" + strings.ReplaceAll(all, "\n", "\r\n")},
			"CR":           {"x.prof", strings.ReplaceAll(all, "\n", "\r")},
			"UTF-16":       {"x.prof", inUTF16("\ufeff"+all, 0, 1)},
			"UTF-16BE":     {"x.prof", inUTF16("\ufeff"+all, 1, 0)},
			"gzip":         {"x.0.prof.gz", gzipped(r[0]), "x.1.prof.gz", gzipped(r[1]), "x.2.prof", r[2]},
			"tar of a log": {"x.tar", tarred(t, "job/out", all, "job/README", "hello")},
			"tar.gz": {"x.tgz", gzipped(tarred(t, "p/notes", "E\t1\t2\t", "p/x.0.prof", r[0], "p/._x.0.prof", "\x00\x05",
				"./p/x.1.prof.gz", gzipped(r[1]), "p/x.2.prof", r[2]))},
		} {
			t.Run(fmt.Sprint(name, " ", native), func(t *testing.T) {
				t.Chdir(t.TempDir())
				line := "matrix --format csv"
				for i := 0; i < len(files); i += 2 {
					writeFile(t, files[i], files[i+1])
					line += " " + files[i]
				}
				here, _ := os.Getwd()
				equal(t, monagg(t, line, 0), ringCSV)
				equal(t, monagg(t, line+" "+here+"/"+files[0], 0), ringCSV)
			})
		}
	}
}

func TestAByteOrderMarkMovesNoLineNumber(t *testing.T) {
	t.Chdir(t.TempDir())
	const text = "\ufeff# POINT TO POINT\r\nE\t0\t1\tmany bytes\t1 msgs sent\r\n"
	for _, form := range []string{text[len("\ufeff"):], text, inUTF16(text, 0, 1), inUTF16(text, 1, 0)} {
		writeFile(t, "x.prof", form)
		monagg(t, "matrix x.prof", 2, "x.prof:2: ")
	}
}

func TestAMarkAmidJoinedFilesHidesNoTitle(t *testing.T) {
	t.Chdir(t.TempDir())
	cut, _, _ := strings.Cut(ringText(1, true), "# OSC")
	writeFile(t, "x.prof", ringText(0, true)+"\ufeff"+cut)
	monagg(t, "matrix x.prof", 2, "the profile is truncated")
}

func TestUTF16WithoutAMarkIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, native := range []bool{false, true} {
		for low := range 2 {
			writeFile(t, "x.0.prof", inUTF16(ringText(0, native), low, 1-low))
			for _, command := range []string{"matrix x.0.prof", "merge x", "profile2mat x.0.prof"} {
				monagg(t, command, 2, "x.0.prof: holds no profile: it is binary, or UTF-16 without a byte-order mark")
			}
		}
	}
}

func TestDialects(t *testing.T) {
	row := func(letter string, bytes int) string {
		return fmt.Sprintf("%s\t0\t1\t%d bytes\t1 msgs sent\n%[1]s\t1\t0\t%[2]d bytes\t1 msgs sent\n", letter, bytes)
	}
	pairs := func(bytes int) string { return fmt.Sprintf("%s0,1,%d,1\n1,0,%[2]d,1\n", csvHeader, bytes) }
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		text, flags string
		p2p         int
		remark      string
	}{
		{row("I", 4) + row("E", 9), "", 4, "is in the dialect of Open MPI 3.0"},
		{row("I", 4), "", 4, "ambiguous: it has only I rows"},
		{row("E", 9) + row("I", 4), "", 9, "give --dialect old"},
		{row("E", 9) + row("I", 4), "--dialect old", 4, ""},
		{row("I", 4) + row("E", 9), "--dialect new", 9, ""},
		{"# POINT TO POINT\n" + row("I", 4) + row("E", 9) + "# COLLECTIVES\n", "--dialect old", 9, "does not apply"},
		{"Flushing phase 1:\n" + row("I", 4) + "Flushing phase 2:\n" + row("I", 7), "--phase 2 --dialect old", 7, ""},
	} {
		writeFile(t, "x.txt", c.text)
		remarks := []string{c.remark}
		if c.remark == "" {
			remarks = nil
		}
		equal(t, monagg(t, "matrix --format csv --kind p2p x.txt "+c.flags, 0, remarks...), pairs(c.p2p))
	}

	// Rank 1 sent nothing but the library's messages, and rank 2 nothing at all.
	writeFile(t, "old_1_0.prof", "I\t0\t1\t4 bytes\t1 msgs sent\nE\t0\t2\t9 bytes\t1 msgs sent\n")
	writeFile(t, "old_1_1.prof", "E\t1\t0\t9 bytes\t1 msgs sent\n")
	writeFile(t, "old_1_2.prof", "")
	equal(t, monagg(t, "matrix --format csv --phase 1 old", 0, "dialect"), csvHeader+"0,1,4,1\n")
}

func TestDamageIsNamedOrSkipped(t *testing.T) {
	const withoutRank1 = csvHeader + "0,1,40,10\n2,0,48,12\n"
	for _, c := range []struct {
		native         bool
		old, new       string
		place, lenient string
	}{
		{true, "44 bytes", "4x4 bytes", "x.1.prof:2", withoutRank1},
		{true, "E\t1\t2", "E\t-1\t2", "x.1.prof:2", withoutRank1},
		{true, "E\t1\t2", "Z\t1\t2", "x.1.prof:2", withoutRank1},
		{true, "E\t1\t2", "E\t1\t3", "x.1.prof:2: a world of 3 ranks has no rank 3", withoutRank1},
		{true, "E\t1\t2", "E\t1\t99999999999", "x.1.prof:2: peer 99999999999 is out of range", withoutRank1},
		{false, "44 bytes", "45 bytes", "x.1.prof:5", ringCSV},
		{false, "out\t44", "out\tx", "x.1.prof:13", withoutRank1},
		{false, "#:end", "", "truncated", ringCSV},
		{false, "gomon 1", "gomon 2", "x.1.prof:1: the file has format version 2", withoutRank1},
		{true, "# OSC", strings.Repeat("x", prof.MaxLineLength), "x.1.prof:3: the line is longer", withoutRank1},
	} {
		t.Chdir(t.TempDir())
		for rank := range 3 {
			text := ringText(rank, c.native)
			if rank == 1 {
				text = strings.Replace(text, c.old, c.new, 1)
			}
			writeFile(t, fmt.Sprintf("x.%d.prof", rank), text)
		}
		equal(t, monagg(t, "matrix --format csv x", 2, c.place), "")
		equal(t, monagg(t, "matrix --format csv --lenient x", 0, "skipped: ", c.place, "rank 1"), c.lenient)
	}
}

func TestDamagedWrappingsAreErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	text := ringText(0, true)
	archive := tarred(t, "x.0.prof", text, "x.1.prof", ringText(1, true))
	nested := text
	for range 9 {
		nested = gzipped(nested)
	}
	for remark, data := range map[string]string{
		"unexpected EOF":   gzipped(text)[:len(gzipped(text))-4],
		"cut off":          archive[:1100],
		"does not read xz": "\xfd7zXZ\x00",
		"times over":       nested,
	} {
		writeFile(t, "packed", data)
		equal(t, monagg(t, "matrix packed", 2, "packed", remark), "")
	}
}

// tar -S gives a file with holes, as a counter file can have, a type of its own.
func TestSparseMembersAreRead(t *testing.T) {
	t.Chdir(t.TempDir())
	for rank := range 3 {
		writeFile(t, fmt.Sprintf("x.%d.prof", rank), ringText(rank, false))
	}
	must.Succeed(t, os.Truncate("x.1.prof", 1<<20))
	must.Succeed(t, exec.Command("tar", "--format=gnu", "-Scf", "x.tar", "x.0.prof", "x.1.prof", "x.2.prof").Run())
	equal(t, monagg(t, "matrix --format csv x.tar", 0), ringCSV)
}
