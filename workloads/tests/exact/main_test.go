package exact

import (
	"testing"
	"time"

	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

// limit is far above what any job here takes.
const limit = time.Minute
