package tokenring

import "gomon/workloads/internal/traffic"

const intBytes = 4

// Traffic returns what each of the three phases sends on the given number of
// ranks, which must be MinRanks or more.
func Traffic(ranks int, options Options) []traffic.Plan {
	first, second, third := traffic.NewPlan(ranks), traffic.NewPlan(ranks), traffic.NewPlan(ranks)
	planPhases(first, second, third, options)
	return []traffic.Plan{first, second, third}
}

// Plan adds the traffic of all three phases to a plan.
func Plan(plan traffic.Plan, options Options) { planPhases(plan, plan, plan, options) }

func planPhases(first, second, third traffic.Plan, options Options) {
	world := first.World()
	planRing(first, world, worldLaps)

	even, odd := byParity(world)
	planRing(second, odd, oddLaps)
	planExchange(second, even)

	if !options.SkipRMA {
		planRMA(third, world)
	}
}

func planRing(plan traffic.Plan, ring []int, laps uint64) {
	if len(ring) < MinRanks {
		return
	}
	for member := range ring {
		plan.Send(ring, member, (member+1)%len(ring), intBytes, laps)
	}
	plan.Send(ring, 0, 1, intBytes, 1) // the token rests one hop past its start
}

func planExchange(plan traffic.Plan, comm []int) {
	plan.AllToAll("MPI_Alltoall", comm, blockInts/uint64(len(comm))*intBytes)
	even, odd := byParity(comm)
	plan.AllToAll("MPI_Barrier", even, 0)
	plan.AllToAll("MPI_Barrier", odd, 0)
}

func planRMA(plan traffic.Plan, world []int) {
	const block = blockInts * intBytes
	for rank := range world {
		next := (rank + 1) % len(world)
		if rank%2 == 0 {
			plan.Put(world, rank, next, block) // between fences
			plan.Put(world, rank, next, block) // after a post
		} else {
			plan.Get(world, rank, rank-1, block)
		}
		plan.Put(world, rank, next, block) // under a lock
	}
	plan.AllToAll("MPI_Barrier", world, 0)
	plan.AllToAll("MPI_Barrier", world, 0)
}

// byParity returns the members at even and at odd positions.
func byParity(comm []int) (even, odd []int) {
	for member, rank := range comm {
		if member%2 == 0 {
			even = append(even, rank)
		} else {
			odd = append(odd, rank)
		}
	}
	return even, odd
}
