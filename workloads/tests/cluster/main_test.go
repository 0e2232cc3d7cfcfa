package cluster

import (
	"testing"

	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }
