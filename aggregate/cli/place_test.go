package cli

import (
	"strings"
	"testing"

	"gomon/monitor/prof"
)

// enterPairs has six ranks, two to a host, which send 100 bytes from 0 to 3, 1 to
// 4 and 2 to 5, and 50 bytes each to themselves.
func enterPairs(t *testing.T, hosts ...string) {
	t.Helper()
	enterJob(t, 6, func(p *prof.Profile) {
		p.Run.Host, p.Comms = hosts[p.Rank/2], p.Comms[:1]
		p.Comms[0].Classes = [prof.NumClasses]prof.Volume{}
		p.Flows = []prof.Flow{flow(prof.P2P, prof.Out, prof.WorldComm, p.Rank, 50, 1)}
		if p.Rank < 3 {
			p.Flows = append(p.Flows, flow(prof.P2P, prof.Out, prof.WorldComm, p.Rank+3, 100, 1))
		}
	})
}

func TestPlaceFormats(t *testing.T) {
	enterPairs(t, "a", "b", "c")
	// Round-robin order is perfect here, so it is the answer.
	for _, c := range []struct{ flags, want, remark string }{
		{"--format rankfile", "rank 0=a slot=0\nrank 1=b slot=0\nrank 2=c slot=0\nrank 3=a slot=1\nrank 4=b slot=1\nrank 5=c slot=1\n",
			"mpirun -n 6 --map-by rankfile:file=FILE"},
		{"--format rankfile --sockets 2 --cores-per-rank 4", "rank 0=a slot=0:0-3\nrank 1=b slot=0:0-3\nrank 2=c slot=0:0-3\n" +
			"rank 3=a slot=1:0-3\nrank 4=b slot=1:0-3\nrank 5=c slot=1:0-3\n", "Sockets: no gain. 300 bytes"},
		{"--format slurm", "a\nb\nc\na\nb\nc\n", "SLURM_HOSTFILE=FILE srun --mpi=pmix -n 6 --distribution=arbitrary"},
		{"--format hydra", "a:1\nb:1\nc:1\na:1\nb:1\nc:1\n", "it will see 6 nodes, not 3"},
		{"--format rankmap", "(vector,0,1,2,0,1,2)\n", `-hosts a:2,b:2,c:2 -rankmap "$(cat FILE)"`},
		{"--format cray", "0,3\n1,4\n2,5\n", "MPICH_RANK_REORDER_METHOD=3"},
		{"--format hydra --nodes 1", "node0:6\n", "name them with --hostfile"},
		{"--format metis", "6 3 001\n4 100\n5 100\n6 100\n1 100\n2 100\n3 100\n", "FILE 3"},
		{"--format scotch --metric msgs", "0\n6 6\n0 010\n1 1 3\n1 1 4\n1 1 5\n1 1 0\n1 1 1\n1 1 2\n", "msgs in units of 1"},
	} {
		if got := monagg(t, "place prof/output "+c.flags, 0, c.remark); got != c.want {
			t.Errorf("%s: got\n%swant\n%s", c.flags, got, c.want)
		}
	}
	contains(t, monagg(t, "place --format json prof/output", 0, "100.0% fewer bytes leave a node than now"),
		`{"ranks":6,"metric":"bytes","total":600,"now":{"off_node":300,"share":0.5},"now_fits":true,"block":{"off_node":300,"share":0.5},`+
			`"round_robin":{"off_node":0,"share":0},"after":{"off_node":0,"share":0},"gain":300,"sockets":null,`+
			`"nodes":[{"name":"a","slots":2,"ranks":[0,3]},`, `{"rank":5,"node":2,"socket":0,"slot":1}]}`)
}

func TestPlaceOnOtherMachines(t *testing.T) {
	enterPairs(t, "a", "a", "a")
	contains(t, monagg(t, "place prof/output", 0, "ran on one host"), "no gain", " 0-5")
	contains(t, monagg(t, "place --sockets 3 prof/output", 0), "Nodes: no gain", "Sockets: 0 bytes", "100.0% fewer", "0,3", " | ")
	contains(t, monagg(t, "place --ranks-per-node 1 prof/output", 0), "6 nodes of 1 slot", "now, on other nodes", "no gain")
	contains(t, monagg(t, "place --nodes 3 --format rankfile prof/output", 0, "than in block order"), "rank 4=+n1 slot=1\n")
	writeFile(t, "hosts", "thin slots=2\nfat slots=4\n")
	got := monagg(t, "place --hostfile hosts --format slurm prof/output", 0, "2 nodes of 2 to 4 slots", "100.0% fewer")
	if hosts := strings.Fields(got); strings.Count(got, "thin") != 2 || strings.Join(hosts[:3], "") != strings.Join(hosts[3:], "") {
		t.Errorf("got %q", hosts)
	}
}

func TestPlaceRefusals(t *testing.T) {
	enterPairs(t, "a", "b;\x1b[2J", "c")
	writeFile(t, "hosts", "a:2\nb:x\n")
	for flags, remark := range map[string]string{
		"--nodes 2 --ranks-per-node 2": "has 6 ranks, but the machine has room for 4",
		"--nodes 0":                    "a number from 1 to",
		"--sockets 4":                  "the 2 slots of a do not divide among 4 sockets",
		"--metric avg":                 "use --metric bytes or msgs",
		"--cores-per-rank 2":           "goes with --format rankfile",
		"--hostfile hosts":             `hosts:2: "x" is not a number of slots`,
		"--hostfile absent":            "no such file",
		"--format rankfile":            "cannot be given to a launcher",
		"--format rankmap":             "cannot be given to a launcher",
	} {
		if got := monagg(t, "place prof/output "+flags, 2, remark); got != "" {
			t.Errorf("%s: wrote %q", flags, got)
		}
	}
	monagg(t, "place prof/output.0.prof", 2, "no host for ranks 1-5", "--ranks-per-node")
	if table := monagg(t, "place prof/output", 0); strings.Contains(table, "\x1b") {
		t.Errorf("control characters in %q", table)
	}
}
