# make          the shim, monagg and, where there is an MPI, monbench
# make demo     monitor the token ring and show its matrices
# make test     every test, on every supported MPI
# make bench    the time that monitoring adds to a message
#
# MPICC picks the MPI that monbench is built against; BUILD is where all goes.

BUILD ?= build
MPICC ?= mpicc
ifndef VERSION
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
endif

GO_BUILD = go build -ldflags '-X main.version=$(VERSION)'

# Go's build cache knows a compiler by its name and ignores system headers, yet
# "mpicc" is another MPI after a "module load". A flag made from what the
# wrapper really does keeps the builds apart.
MPI_ID = $(shell { $(MPICC) -show; echo | $(MPICC) -include mpi.h -E -dD -x c -; } 2>&1 | cksum | cut -d' ' -f1)
MPI_ENV = CGO_ENABLED=1 CC='$(MPICC)' CGO_CPPFLAGS='$(CGO_CPPFLAGS) -DMONBENCH_MPI_ID=$(MPI_ID)'
HAVE_MPI = $(shell echo | $(MPICC) -include mpi.h -E -x c - >/dev/null 2>&1 && echo yes)

# Go tracks what is out of date, so every target is phony.
.PHONY: all shim monagg monbench clean

# An MPICC that the user named must work; the default may be absent.
all: shim monagg
ifneq ($(HAVE_MPI)$(filter-out file,$(origin MPICC)),)
all: monbench
else
all:
	@echo 'No MPI compiler found, so monbench was not built; name one with MPICC=...'
endif

shim:
	@mkdir -p '$(BUILD)/lib'
	interpose/build.sh '$(BUILD)/lib/libgomon.so' '$(VERSION)'

monagg:
	CGO_ENABLED=0 $(GO_BUILD) -o '$(BUILD)/bin/monagg' ./cmd/monagg

monbench:
	$(if $(HAVE_MPI),,$(error MPICC=$(MPICC) cannot compile a file that includes mpi.h))
	$(MPI_ENV) $(GO_BUILD) -tags mpi -o '$(BUILD)/bin/monbench' ./cmd/monbench

clean:
	rm -rf '$(BUILD)/bin' '$(BUILD)/lib'
