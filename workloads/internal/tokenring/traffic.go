package tokenring

import "gomon/workloads/internal/traffic"

const intBytes = 4

// Traffic returns what each of the three phases sends on 2 or more ranks.
func Traffic(ranks int, options Options) []traffic.Plan {
	first, second, third := traffic.NewPlan(ranks), traffic.NewPlan(ranks), traffic.NewPlan(ranks)
	planPhases(first.World(), second.World(), third.World(), options)
	return []traffic.Plan{first, second, third}
}

// Plan adds the traffic of all three phases to the world of one plan.
func Plan(world traffic.Comm, options Options) { planPhases(world, world, world, options) }

// planPhases takes the world of each phase's plan.
func planPhases(first, second, third traffic.Comm, options Options) {
	planRing(first, worldLaps)

	even, odd := second.Split(isEven)
	planRing(odd, oddLaps)
	planExchange(even)

	if !options.SkipRMA {
		planRMA(third)
	}
}

func isEven(member int) bool { return member%2 == 0 }

func planRing(ring traffic.Comm, laps int) {
	if ring.Size() < 2 {
		return
	}
	for member := range ring.Size() {
		ring.Send("MPI_Send", member, (member+1)%ring.Size(), intBytes, laps)
	}
	ring.Send("MPI_Send", 0, 1, intBytes, 1) // the token rests one hop past its start
}

func planExchange(comm traffic.Comm) {
	comm.AllToAll("MPI_Alltoall", blockInts/max(1, comm.Size())*intBytes, 1)
	even, odd := comm.Split(isEven)
	even.Barrier(1)
	odd.Barrier(1)
}

func planRMA(world traffic.Comm) {
	const block = blockInts * intBytes
	for rank := range world.Size() {
		next := (rank + 1) % world.Size()
		if isEven(rank) {
			world.Put(rank, next, block, 2) // between fences, and after a post
		} else {
			world.Get(rank, rank-1, block, 1)
		}
		world.Put(rank, next, block, 1) // under a lock
	}
	world.Barrier(2)
}
