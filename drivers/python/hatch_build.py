"""Has the Makefile build the two binaries of the wheel: the compiled module and its libflag.

The Makefile's settings come from the environment: NVCC, CUDA_ARCHS, CFLAGS, BUILD and the rest.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BINARIES = ("_core.abi3.so", "libflag.so.0")
LINKED_STATICALLY = ("libblis-dev", "libflame-dev", "libsuitesparse-dev", "libunistring-dev")


class MakeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name != "wheel":
            raise RuntimeError("the source of flag-linalg is all of FLAG: use `make dist`")
        if version == "editable":
            raise RuntimeError("to work on it, run `make python` and set PYTHONPATH=build/python")

        root = Path(self.root).parents[1]
        jobs = len(os.sched_getaffinity(0))
        python = shlex.quote(sys.executable)
        tools = [f"PYTHON={python}", f"CYTHON={python} -m cython"]
        subprocess.run(["make", f"--jobs={jobs}", "python", *tools], cwd=root, check=True)

        package = root / os.environ.get("BUILD", "build") / "python" / "flag_linalg"
        for name in BINARIES:
            build_data["force_include"][str(package / name)] = f"flag_linalg/{name}"
        for name in LINKED_STATICALLY:
            if (notice := Path("/usr/share/doc", name, "copyright")).exists():
                build_data["extra_metadata"][str(notice)] = f"licenses/{name}"

        platform = sysconfig.get_platform().replace("-", "_")
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")
