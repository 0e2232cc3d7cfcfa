package cli

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// script runs one of Open MPI's Perl scripts, and returns its standard output.
func script(t *testing.T, name, arg string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), name, arg).Output()
	if err != nil {
		t.Fatalf("%s, of the package openmpi-bin: %v", name, err)
	}
	return string(out)
}

// take returns the files that match, and removes them.
func take(t *testing.T, pattern string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	must.Succeed(t, err)
	files := map[string]string{}
	for _, path := range paths {
		files[path] = readFile(t, path)
		must.Succeed(t, os.Remove(path))
	}
	return files
}

func sameFiles(t *testing.T, got, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("%d files wanted; -want +got:\n%s", len(want), diff)
	}
}

func names(files map[string]string) string { return strings.Join(slices.Sorted(maps.Keys(files)), " ") }

// quietly runs monagg, which must succeed, whatever it remarks.
func quietly(t *testing.T, line string) string {
	t.Helper()
	return monagg(t, line, 0, "")
}

// randomJob has sizes from 0 to beyond 2^53, where floating point starts to round.
func randomJob(r *rand.Rand, size, index int) []*prof.Profile {
	members, kinds, maxBits := r.Perm(size)[:1+r.IntN(size)], 1+r.IntN(15), []int{4, 30, 54}[r.IntN(3)]
	var job []*prof.Profile
	for rank := range size {
		p := profile(rank, size, index)
		p.Observed |= prof.KindsOf(prof.Internal)
		p.Comms, p.Flows = p.Comms[:1], nil
		if slices.Contains(members, rank) {
			p.Comms = append(p.Comms, prof.Comm{ID: pairComm, Name: "E 0 1 2 b 3", Members: prof.GroupOf(members...)})
		}
		for range r.IntN(9) {
			kind := prof.Kind(r.IntN(int(prof.NumKinds)))
			f := flow(kind, prof.Out, p.Comms[r.IntN(len(p.Comms))].ID, r.IntN(size), r.Uint64N(1<<maxBits), 1+r.Uint64N(4))
			f.Bytes += r.Uint64N(2)
			if kind == prof.RMA || kind == prof.Coll {
				f.Dir = prof.Direction(r.IntN(2))
			}
			if kind == prof.Coll && (f.Peer == rank || r.IntN(2) == 0) {
				f.Peer = prof.AllPeers - r.IntN(2)
			}
			if prof.Kinds(kinds).Has(kind) {
				p.Flows = append(p.Flows, f)
			}
		}
		p.Timing = &prof.Timing{
			Wall: 9, MPI: 5, Threads: 1, Objects: []prof.Object{{Path: "E 0 1 2 b 3"}}, Sites: []prof.Site{{Function: "MPI_Barrier", Calls: 1, Time: 5}},
			Stacks:   []prof.Stack{{Frames: []prof.Address{{Offset: 0xE0}}, Time: 4}},
			Waits:    []prof.Wait{{Kind: prof.Coll, Comm: prof.WorldComm, Peer: prof.AllPeers, Time: 5}},
			Arrivals: []prof.Arrivals{{Comm: prof.WorldComm, Instances: []prof.Instance{{Number: 1, Begin: 2, Time: 5}}}},
		}
		p.Normalize()
		job = append(job, p)
	}
	return job
}

func gomonText(p *prof.Profile) string { return string(prof.Marshal(p)) }

func ompiText(p *prof.Profile) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(gomonText(p))), func(line string) bool {
		return strings.HasPrefix(line, "#:") || strings.HasPrefix(line, "# gomon")
	}), "")
}

func joined(job []*prof.Profile, text func(*prof.Profile) string) (all string) {
	for _, p := range job {
		all += text(p)
	}
	return all
}

var dialects = map[string]func(*prof.Profile) string{"gomon": gomonText, "ompi": ompiText}

func TestProfile2matMatchesTheScript(t *testing.T) {
	for dialect, text := range dialects {
		for seed := range uint64(40) {
			t.Run(fmt.Sprint(dialect, seed), func(t *testing.T) {
				t.Chdir(t.TempDir())
				r := rand.New(rand.NewPCG(seed, 1))
				size, file := 1+r.IntN(12), []string{"p.prof", "a_size.prof", "a_msg_b.prof", "./x.prof.3.prof"}[r.IntN(4)]
				job := slices.Concat(randomJob(r, size, 1), randomJob(r, size, 2)[:r.IntN(size)])
				job[0].Flows = append(job[0].Flows, flow(prof.RMA, prof.Out, prof.WorldComm, 0, 3, 1))
				job[0].Phase.Flags = prof.Folded * prof.Flags(r.IntN(2))
				writeFile(t, file, joined(job, text))
				report := script(t, "profile2mat", file)
				want := take(t, "*.mat")
				equal(t, quietly(t, "profile2mat "+file), report)
				sameFiles(t, take(t, "*.mat"), want)

				for _, p := range job {
					p.Phase.Flags |= prof.Compact
				}
				writeFile(t, file, joined(job, gomonText))
				equal(t, quietly(t, "profile2mat "+file), report)
				sameFiles(t, take(t, "*.mat"), want)
			})
		}
	}
}

func TestProfile2matWhereTheScriptFails(t *testing.T) {
	enterJob(t, 3, func(p *prof.Profile) { p.Phase.Flags = prof.Compact })
	const text = "E 0 1 10 bytes 3 msgs sent\n"
	for file, stem := range map[string]string{"log/job.out": "log/job.out", "by_size/p.prof": "by_size/p"} {
		writeFile(t, file, text)
		monagg(t, "profile2mat "+file, 0, "overwrite it or lose matrices")
		equal(t, readFile(t, file), text)
		sameFiles(t, take(t, stem+"*_all.mat"), map[string]string{
			stem + "_size_all.mat": "0 5 \n5 0 \n", stem + "_msg_all.mat": "0 2 \n2 0 \n", stem + "_avg_all.mat": "0 3 \n3 0 \n"})
	}
	monagg(t, "profile2mat prof/phase_2.0.prof", 0, "is compact", "no E line")
	equal(t, readFile(t, "prof/phase_2.0_size_all.mat"), "0 4 4 \n4 0 0 \n4 0 0 \n")

	writeFile(t, "twice.prof", readFile(t, "prof/phase_1.0.prof")+readFile(t, "prof/output.0.prof"))
	monagg(t, "profile2mat twice.prof", 0, "counts twice")
	for text, remark := range map[string]string{
		strings.Split(readFile(t, "prof/output.0.prof"), "#:end")[0]: "truncated",
		"E 0 16384 1 bytes 1 msgs sent\n":                            "limited to 16384 ranks",
		"E 0 0 9223372036854775808 bytes 1 msgs sent\n":              "2^63",
	} {
		writeFile(t, "bad.prof", text)
		monagg(t, "profile2mat bad.prof", 2, "bad.prof", remark)
		equal(t, names(take(t, "bad*")), "bad.prof")
	}
	monagg(t, "profile2mat prof/output", 2, "monagg merge")
}

func TestMergeMatchesTheScript(t *testing.T) {
	for dialect, text := range dialects {
		for seed := range uint64(8) {
			t.Run(fmt.Sprint(dialect, seed), func(t *testing.T) {
				t.Chdir(t.TempDir())
				r := rand.New(rand.NewPCG(seed, 2))
				size := 1 + r.IntN(10) // the script puts rank 10 before rank 2
				for index := 1; index <= 3; index++ {
					for _, p := range randomJob(r, size, index) {
						writeFile(t, fmt.Sprintf("prof/phase_%d.%d.prof", index, p.Rank), text(p))
					}
				}
				const matrix = "matrix --format json --kind p2p,rma,coll "
				before := quietly(t, matrix+"prof")
				report := script(t, "aggregate_profile", "prof/phase")
				want := take(t, "prof/phase_?.prof")
				equal(t, monagg(t, "merge prof/phase", 0), report)
				equal(t, quietly(t, matrix+"prof"), before)
				equal(t, quietly(t, matrix+names(want)), before)
				sameFiles(t, take(t, "prof/phase_?.prof"), want)
			})
		}
	}
}

func TestMergeWhereTheScriptFails(t *testing.T) {
	for dialect, text := range dialects {
		t.Run(dialect, func(t *testing.T) {
			t.Chdir(t.TempDir())
			want := map[string]string{}
			for index, prefix := range []string{"p", "p_0", "p_1", "p_2", "p_10", "v1.2"} {
				job := randomJob(rand.New(rand.NewPCG(uint64(index), 3)), 12, index)
				for _, p := range job {
					writeFile(t, fmt.Sprintf("%s.%d.prof", prefix, p.Rank), strings.TrimSuffix(text(p), "\n"))
				}
				want[prefix+".prof"] = joined(job, text)
			}
			for range 2 {
				equal(t, monagg(t, "merge p", 0), "Building p.prof\nBuilding p_0.prof\nBuilding p_1.prof\nBuilding p_2.prof\nBuilding p_10.prof\n")
				equal(t, monagg(t, "merge p_1", 0), "Building p_1.prof\n")
				monagg(t, "merge .", 0)
			}
			for file, text := range want {
				equal(t, readFile(t, file), text)
			}
		})
	}
}

func TestMergeRefusals(t *testing.T) {
	enterJob(t, 5)
	writeJob(t, 3, func(p *prof.Profile) { p.Run.Job = "j2" })
	monagg(t, "merge prof/phase", 2, "prof/phase_1.prof would join different runs", "job j1", "job j2")
	monagg(t, "merge prof/pha", 2, "no files are named prof/pha.RANK.prof")
	equal(t, names(take(t, "prof/phase_?.prof")), "")
	monagg(t, "merge --run j1 prof/phase", 0, "no profile of ranks 0-2")
	monagg(t, "merge --run j2 prof/phase", 0)
	equal(t, monagg(t, "matrix --format csv prof/phase_1.prof", 0), ringCSV)

	earlier := readFile(t, "prof/phase_1.prof")
	writeFile(t, "prof/phase_1.1.prof", strings.Split(readFile(t, "prof/phase_1.1.prof"), "#:end")[0])
	monagg(t, "merge --run j2 prof/phase", 2, "prof/phase_1.1.prof", "truncated")
	equal(t, readFile(t, "prof/phase_1.prof"), earlier)

	writeFile(t, "prof/output.1.0.prof", gomonText(profile(0, 1, 0)))
	monagg(t, "merge prof/output.1", 2, "prof/output.1.prof is a rank's own file")

	writeFile(t, "p.0.prof", ompiText(profile(0, 1, 1)))
	writeFile(t, "p.1.prof", ompiText(profile(1, 2, 1)))
	monagg(t, "merge p", 2, "different runs")
}

func TestMergedFilesBesideTheirParts(t *testing.T) {
	enterJob(t, 3)
	monagg(t, "merge prof", 0)
	equal(t, monagg(t, "matrix --format csv --phase all prof", 0), wholeCSV)
}

func TestScriptsUnpackTheirFiles(t *testing.T) {
	for _, pack := range []func(string) string{gzipped, func(text string) string { return inUTF16("\ufeff"+text, 0, 1) }} {
		t.Chdir(t.TempDir())
		var all string
		for rank := range 3 {
			all += ringText(rank, true)
			writeFile(t, fmt.Sprintf("x.%d.prof", rank), pack(ringText(rank, true)))
		}
		monagg(t, "merge x", 0)
		equal(t, readFile(t, "x.prof"), all)
		writeFile(t, "x.prof", pack(all))
		monagg(t, "profile2mat x.prof", 0)
		equal(t, readFile(t, "x_size_all.mat"), "0 20 24 \n20 0 22 \n24 22 0 \n")
	}
	writeFile(t, "x.tar", tarred(t, "x.0.prof", ringText(0, true)))
	monagg(t, "profile2mat x.tar", 2, "x.tar is an archive")
}

func TestMergeDoesNotAskForADialect(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "x.0.prof", "E\t0\t0\t4 bytes\t1 msgs sent\n")
	equal(t, monagg(t, "merge x", 0), "Building x.prof\n")
}
