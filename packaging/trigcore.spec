# PyInstaller's recipe for the self-contained folder. build.py runs it.

import sys
import sysconfig
from fnmatch import fnmatch
from importlib.metadata import distribution, packages_distributions
from importlib.resources import files
from pathlib import Path, PurePath

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

# Modules that some library names in an import, but that trigcore never reaches.
UNUSED_MODULES = [
    # Training.
    "trigcore_export",
    # tokenizers can download models.
    "huggingface_hub",
    # trafilatura can find a page's date.
    "dateparser",
    # ftfy can wrap text, and Uvicorn can read settings from files.
    *("wcwidth._wcwidth_c", "yaml", "dotenv"),
    # Covers are only decoded and shrunk.
    *(f"PIL.{name}" for name in ("_avif", "_imagingcms", "_imagingft", "_imagingtk", "ImageTk")),
    *(f"lxml.{name}" for name in ("objectify", "isoschematron", "sax", "html.diff")),
    *(f"numpy.{name}" for name in ("f2py", "testing", "random", "fft", "polynomial")),
    # Developers' tools. readline is also under the GPL.
    *("doctest", "pdb", "pydoc", "readline", "curses", "sqlite3", "tkinter", "unittest"),
    *("setuptools", "pkg_resources", "_distutils_hack"),
]
# PyInstaller's hooks ask for these by name, so they are taken out afterwards.
UNUSED_SUBMODULES = ["pydantic.v1*", "pygments.lexers.[!_]*", "pygments.lexers.*builtins"]
UNUSED_LIBRARIES = [
    # ONNX Runtime's Python module holds its own copy.
    *("libonnxruntime.*", "onnxruntime.dll"),
    # Linux wheels are built to use the system's.
    *("libstdc++.so.*", "libgcc_s.so.*"),
]


def own_modules():
    """Every one, since readers, pipelines and reports are imported by name."""
    root = Path(files("trigcore"))
    for path in root.rglob("*.py"):
        parts = path.relative_to(root.parent).with_suffix("").parts
        if parts[-1] != "__main__":
            yield ".".join(parts).removesuffix(".__init__")


def matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns)


def kind_of(name, kind):
    """Only binaries are stripped. `strip` breaks the libraries that auditwheel has patched."""
    return "DATA" if kind == "BINARY" and PurePath(name).parent.suffix == ".libs" else kind


def licences(modules):
    """The licence files of Python, and of each package that has a module in the folder."""
    owners = packages_distributions()
    for name in {name for module in modules for name in owners.get(module.split(".")[0], [])}:
        for file in distribution(name).files:
            if any(word in str(file).upper() for word in ("LICEN", "COPYING", "NOTICE")):
                yield str(PurePath("licences", name, *file.parts[1:])), str(file.locate()), "DATA"
    yield str(PurePath("licences", "Python", "LICENSE.txt")), python_licence(), "DATA"


def python_licence():
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return next(str(path) for folder in folders for path in Path(folder).glob("LICENSE.txt"))


analysis = Analysis(
    ["main.py"],
    hiddenimports=[*own_modules(), *collect_submodules("trigcore_native")],
    datas=[*collect_data_files("trigcore"), *collect_data_files("trafilatura")],
    excludes=UNUSED_MODULES,
)
binaries = [
    (name, source, kind_of(name, kind))
    for name, source, kind in analysis.binaries
    if not matches(PurePath(name).name, UNUSED_LIBRARIES)
]
analysis.pure[:] = [entry for entry in analysis.pure if not matches(entry[0], UNUSED_SUBMODULES)]
modules = [name for name, _, _ in analysis.pure]
can_strip = sys.platform != "win32"
program = EXE(PYZ(analysis.pure), analysis.scripts, name="trigcore", exclude_binaries=True)
COLLECT(program, binaries, analysis.datas, licences(modules), name="trigcore", strip=can_strip)
