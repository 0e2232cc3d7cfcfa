//go:build slurm

package slurm

import (
	"strings"
	"testing"

	"gomon/workloads/internal/slurmtest"
	"gomon/workloads/launch"
)

func TestRunKeepsTheUsersPreload(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"beside ALL":  `monagg run -- $SRUN --export=ALL,LD_PRELOAD=libm.so.6`,
		"variable":    `SLURM_EXPORT_ENV=ALL,LD_PRELOAD=libm.so.6 monagg run -- $SRUN`,
		"narrow list": `monagg run -- $SRUN --export=OMPI_MCA_pml,OMPI_MCA_btl,OMPI_MCA_osc,LD_PRELOAD=libm.so.6`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := withRing(t, launch.OpenMPI).Run(command + " -N 2 -n 2 ./app env")
			result.Phase(t, "prof/output").Expect(t, ringOf(2))
			contains(t, result.Stdout, "rank 1 has "+slurmtest.Library+":libm.so.6\n", "2 ranks on 2 hosts")
		})
	}
}

func TestRunBelongsInsideTheScript(t *testing.T) {
	t.Parallel()
	result := slurmtest.Login(t, slurmtest.Bob).Run(`monagg run -- sbatch --hold --wrap 'srun ./app'`)
	contains(t, result.Stdout, "Submitted batch job")
	if contains(t, result.Stderr, "put monagg run inside the script"); strings.Contains(result.Stderr, "nothing was recorded") {
		t.Error(result.Stderr)
	}
}

func TestCancelledLauncherGetsOneSignal(t *testing.T) {
	t.Parallel()
	for name, scancel := range map[string]string{"whole job": "scancel ", "monagg alone": "scancel --batch --signal TERM "} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := slurmtest.Login(t, slurmtest.Bob)
			s.Build(nil, "testdata/launcher.c")
			job := s.Submit("", "exec monagg run -- ./app")
			s.Await("log", "ready", 1)
			s.Run(scancel + job)
			s.Wait(job)
			contains(t, s.Read("log"), "signals: 1\n")
		})
	}
}
