//go:build mpi

package mpi

/*
#include <mpi.h>
#include <stdlib.h>

// The library may keep the address of the bound handle.
static MPI_Comm bound_comm;

static int bind_to_world(MPI_T_pvar_session session, int index, MPI_T_pvar_handle *handle)
{
	int count;
	bound_comm = MPI_COMM_WORLD;
	return MPI_T_pvar_handle_alloc(session, index, &bound_comm, handle, &count);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

const flushVariable = "pml_monitoring_flush"

// ErrNoMonitor means that on some rank nothing serves the flush variable. All
// ranks get it together.
var ErrNoMonitor = errors.New("the MPI_T variable " + flushVariable + " is missing")

// Phases cuts a run into phases, through the MPI_T variable that gomon and Open
// MPI's monitor serve.
type Phases struct {
	session C.MPI_T_pvar_session
	handle  C.MPI_T_pvar_handle
}

// BeginPhases begins the first phase; all ranks must call it.
func BeginPhases() (*Phases, error) {
	var provided, index C.int
	if err := check("MPI_T_init_thread", C.MPI_T_init_thread(C.MPI_THREAD_SINGLE, &provided)); err != nil {
		return nil, err
	}
	name := C.CString(flushVariable)
	defer C.free(unsafe.Pointer(name))
	found := C.MPI_T_pvar_get_index(name, C.MPI_T_PVAR_CLASS_GENERIC, &index) == C.MPI_SUCCESS
	if !wholeWorld().All(found) {
		C.MPI_T_finalize()
		return nil, ErrNoMonitor
	}
	p := &Phases{}
	if err := check("MPI_T_pvar_session_create", C.MPI_T_pvar_session_create(&p.session)); err != nil {
		return nil, err
	}
	return p, check("MPI_T_pvar_handle_alloc", C.bind_to_world(p.session, index, &p.handle))
}

// Record runs work as one phase, whose files go under prefix.
func (p *Phases) Record(prefix string, work func() error) error {
	if err := check("MPI_T_pvar_start", C.MPI_T_pvar_start(p.session, p.handle)); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	value := unsafe.Pointer(C.CString(prefix))
	defer C.free(value)
	if err := check("MPI_T_pvar_write", C.MPI_T_pvar_write(p.session, p.handle, value)); err != nil {
		return err
	}
	return check("MPI_T_pvar_stop", C.MPI_T_pvar_stop(p.session, p.handle))
}

// Close gives the variable back.
func (p *Phases) Close() error {
	return errors.Join(
		check("MPI_T_pvar_handle_free", C.MPI_T_pvar_handle_free(p.session, &p.handle)),
		check("MPI_T_pvar_session_free", C.MPI_T_pvar_session_free(&p.session)),
		check("MPI_T_finalize", C.MPI_T_finalize()))
}

// check is for MPI_T calls, which return their errors instead of ending the job.
func check(call string, code C.int) error {
	if code != C.MPI_SUCCESS {
		return fmt.Errorf("%s failed with code %d", call, code)
	}
	return nil
}
