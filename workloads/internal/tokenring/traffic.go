package tokenring

import "gomon/workloads/internal/traffic"

const intBytes = 4

// Traffic returns what each of the three phases sends on 2 or more ranks.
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
	if len(ring) < 2 {
		return
	}
	for member := range ring {
		plan.Send("MPI_Send", ring, member, (member+1)%len(ring), intBytes, laps)
	}
	plan.Send("MPI_Send", ring, 0, 1, intBytes, 1) // the token rests one hop past its start
}

func planExchange(plan traffic.Plan, comm []int) {
	plan.AllToAll("MPI_Alltoall", comm, blockInts/uint64(len(comm))*intBytes, 1)
	even, odd := byParity(comm)
	plan.Barrier(even, 1)
	plan.Barrier(odd, 1)
}

func planRMA(plan traffic.Plan, world []int) {
	const block = blockInts * intBytes
	for rank := range world {
		next := (rank + 1) % len(world)
		if rank%2 == 0 {
			plan.Put(world, rank, next, block, 2) // between fences, and after a post
		} else {
			plan.Get(world, rank, rank-1, block, 1)
		}
		plan.Put(world, rank, next, block, 1) // under a lock
	}
	plan.Barrier(world, 2)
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
