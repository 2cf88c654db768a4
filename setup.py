import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Python's own flags ask for debugging symbols, which would be most of each module's size.
FLAGS = [] if sys.platform == "win32" else ["-g0"]

setup(
    ext_modules=cythonize(
        [
            Extension(
                f"trigcore_native.{source.stem}", [source.as_posix()], extra_compile_args=FLAGS
            )
            for source in sorted(Path("native/trigcore_native").glob("*.pyx"))
        ],
        build_dir="build/cython",
        include_path=["native"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    )
)
