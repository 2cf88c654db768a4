from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

setup(
    ext_modules=cythonize(
        [
            Extension(f"trigcore_native.{source.stem}", [source.as_posix()])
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
