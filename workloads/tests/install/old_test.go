//go:build matrix

package install

import (
	"path/filepath"
	"strings"
	"testing"

	"gomon/workloads/mpitest"
)

// The tarball's library runs under glibc 2.17's own loader; arm64's, in an emulator,
// from which the keeper cannot be started.
func TestOldGlibc(t *testing.T) {
	for _, c := range []struct{ arch, compiler, setenv, emulator string }{
		{"amd64", "x86_64-linux-gnu-gcc", "env", ""},
		{"arm64", "aarch64-linux-gnu-gcc", "GOMON_KEEPER=0 qemu-aarch64 -E", "qemu-aarch64"},
	} {
		t.Run(c.arch, func(t *testing.T) {
			root, dir := mpitest.Root(t), t.TempDir()
			said := shell(t, root, `unset SYSROOT; make dist GOARCH="$1" BUILD="$2" VERSION="$3"`, c.arch, dir, mpitest.Version)
			contains(t, said, "needs glibc 2.17 or later")
			sysroot := shell(t, root, `cmd/libgomon/sysroot.sh "${XDG_CACHE_HOME:-$HOME/.cache}/gomon/sysroot" "$1"`, c.arch)
			got := shell(t, dir, `
				tar -xf gomon-*.tar.gz --strip-components 1
				sysroot=$1 library=$PWD/lib/libgomon.so
				old=(--sysroot="$sysroot" -B"$sysroot/usr/lib64" -L"$sysroot/usr/lib64")
				$2 "${old[@]}" -isystem "$sysroot/usr/include" -shared -fPIC "$3" -o libmpich.so
				$2 "${old[@]}" "$4" -L. -lmpich -o send \
					-Wl,--dynamic-linker="$sysroot/lib64/ld-2.17.so",--disable-new-dtags,-rpath="$sysroot/lib64:$PWD"
				MOCK_RANKS=4 `+c.setenv+` LD_PRELOAD="$library" ./send
				`+c.emulator+` bin/monagg matrix --format csv prof`,
				strings.TrimSpace(sysroot), c.compiler,
				filepath.Join(root, "workloads/bench/overhead/probes/mock.c"), filepath.Join(root, "workloads/tests/install/testdata/send.c"))
			contains(t, got, "src,dst,bytes,msgs\n2,3,8000,10\n")
			if strings.Contains(got, "gomon:") {
				t.Errorf("the shim warned:\n%s", got)
			}
			if c.emulator == "" { // and on today's glibc, with real MPIs
				contains(t, shell(t, dir, "ls prof"), "output.2.prof")
				checkMainJob(t, dir, mpitest.Version, nil)
			}
		})
	}
}
