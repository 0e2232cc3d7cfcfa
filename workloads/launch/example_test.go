package launch_test

import (
	"context"
	"fmt"

	"gomon/workloads/launch"
)

func ExampleMPI_Command() {
	fmt.Println(launch.MPICH.Command(4, "./app", "input").Args)
	// Output: [mpirun.mpich -n 4 ./app input]
}

func ExampleCommand_Run() {
	command := launch.Command{Args: []string{"sh", "-c", "echo $WORD; exit 3"}, Env: []string{"WORD=hello"}}
	output, err := command.Run(context.Background())
	fmt.Printf("%q, status %d, error %v\n", output.Stdout, output.Status, err)
	// Output: "hello\n", status 3, error <nil>
}
