package cli

import (
	"os"
	"strings"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

// enterJobs makes a spool of Slurm's job 41, two steps of its job 42, and a job outside Slurm.
func enterJobs(t *testing.T) {
	t.Helper()
	enterSpool(t)
	for i, job := range []struct{ name, slurm string }{{"alone", "41"}, {"first", "42"}, {"second", "42"}, {"plain", ""}} {
		spoolJob(t, job.name, running(job.name), func(p *prof.Profile) {
			p.Run.Job, p.Run.SlurmJob, p.Run.Start = "pmix:"+job.name, job.slurm, p.Run.Start.Add(-time.Duration(i)*time.Second)
		})
	}
}

func TestAJobIsFoundByTheSurveysID(t *testing.T) {
	enterJobs(t)
	writeFile(t, spooled("damaged"), "no job")
	for range 2 { // without an index, and with
		for id, name := range map[string]string{"41": "alone", "pmix:plain": "plain"} {
			for _, dir := range []string{"spool", "spool/2026-01-05"} {
				equal(t, monagg(t, "findings --run "+id+" "+dir, 0), monagg(t, "findings "+spooled(name), 0))
				contains(t, monagg(t, "summary --run "+id+" "+dir, 0), "Command  "+name)
			}
		}
		contains(t, monagg(t, "diff --run 41,pmix:plain spool spool", 0), ": alone", ": plain")
		monagg(t, "findings --run 42 spool", 2, spooled("first")+": first, world of 4", spooled("second"), `2 jobs have the id "42"`)
		monagg(t, "findings --run 4 spool", 2, `has the id "4"`)
		monagg(t, "findings spool", 2, "name a job with --run")
		surveyed(t, "damaged")
	}
}

// The other job's first profile is sound at its start only.
func TestFindingAJobReadsNoOthersProfiles(t *testing.T) {
	enterJobs(t)
	var file strings.Builder
	profiles := spooledRanks(func(p *prof.Profile) { p.Run.SlurmJob = "43" })
	text := prof.Marshal(profiles[0])
	must.Succeed(t, jobfile.Write(&file, jobfile.Describe(profiles), func(add func(jobfile.Member) error) error {
		return add(jobfile.Text("output.0.prof", text[:len(text)-20]))
	}))
	writeFile(t, spooled("cut"), file.String())
	contains(t, monagg(t, "summary --run 41 spool", 0), "Command  alone")
	monagg(t, "summary --run 43 spool", 2, spooled("cut"))
}

func TestAJobInPartsIsFoundAndMerged(t *testing.T) {
	enterSpool(t)
	ranks := spooledRanks(func(p *prof.Profile) { p.Run.SlurmJob = "41" })
	for name, profiles := range map[string][]*prof.Profile{"1000-a-0-2": ranks[:2], "1001-b-2-0": ranks[2:]} {
		writeFile(t, "spool/ada/parts/key/"+name+jobfile.Extension, jobFile(profiles...))
	}
	want := monagg(t, "matrix --format csv spool/ada/parts/key", 0)
	equal(t, monagg(t, "matrix --format csv --run 41 spool", 0), want)
	merged := strings.TrimSpace(strings.TrimPrefix(monagg(t, "merge --run 41 spool", 0), "Building "))
	equal(t, monagg(t, "matrix --format csv "+merged, 0), want)
}

func TestMergeTakesAJobFile(t *testing.T) {
	enterJob(t, 3)
	must.Succeed(t, os.Mkdir("packed", 0o777))
	monagg(t, "archive -o packed/run.job prof", 0)
	monagg(t, "archive -o renamed prof", 0)
	want := monagg(t, "merge prof", 0)
	for path, dir := range map[string]string{"packed/run.job": "run/", "packed": "run/", "renamed": "renamed.merged/"} {
		monagg(t, "merge "+path, 0)
		for line := range strings.Lines(want) {
			name := strings.TrimSpace(strings.TrimPrefix(line, "Building prof/"))
			equal(t, readFile(t, dir+name), readFile(t, "prof/"+name))
		}
		must.Succeed(t, os.RemoveAll(dir))
	}
}

func TestMergeTakesOneJobOfASpool(t *testing.T) {
	enterJobs(t)
	equal(t, monagg(t, "merge --run 41 spool", 0), "Building alone/output.prof\n")
	equal(t, monagg(t, "matrix --format csv alone", 0), monagg(t, "matrix --format csv "+spooled("alone"), 0))
	monagg(t, "merge spool", 2, "name a job with --run")
	monagg(t, "merge spool/2026-01-05", 2, "holds 4 runs")
}
