# PyInstaller's recipe for the self-contained folder. build.py runs it.

import sys
import sysconfig
from fnmatch import fnmatch
from importlib.metadata import distribution, packages_distributions
from importlib.resources import files
from pathlib import Path, PurePath
from zipfile import ZIP_DEFLATED, ZipFile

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
    *(f"PIL.{name}" for name in ("ImageCms", "ImageDraw", "ImageFont", "ImageText", "PdfParser")),
    *(f"lxml.{name}" for name in ("objectify", "isoschematron", "sax", "html.diff", "html._difflib")),
    *(f"numpy.{name}" for name in ("f2py", "testing", "random", "fft", "polynomial")),
    # Python's stand-in for `_decimal`, and its link to libuuid, which only `uuid1` calls.
    *("_pydecimal", "_uuid"),
    # Developers' tools. readline is also under the GPL.
    *("doctest", "pdb", "pydoc", "readline", "curses", "sqlite3", "tkinter", "unittest"),
    *("setuptools", "pkg_resources", "_distutils_hack"),
]
# PyInstaller's hooks ask for these by name, so they are taken out afterwards.
UNUSED_SUBMODULES = [
    *("pydantic.v1*", "anyio._backends._trio"),
    *("pygments.lexers.[!_]*", "pygments.lexers.*builtins", "pygments.formatters.[!_]*"),
]
UNUSED_LIBRARIES = [
    # ONNX Runtime's Python module holds its own copy.
    *("libonnxruntime.*", "onnxruntime.dll"),
    # Linux wheels are built to use the system's.
    *("libstdc++.so.*", "libgcc_s.so.*"),
]
UNUSED_DATA = [
    # The models' graphs for CUDA.
    "*-float.onnx",
    # trafilatura can fetch pages, and check the TEI that it writes.
    *("cacert.pem", "tei_corpus.dtd"),
]
OTHER_LICENCES = Path(SPECPATH, "licences")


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


def with_own_docstrings(module):
    """They are the command's help. Other packages are compiled without theirs, as by `-OO`."""
    name, source, kind = module
    return name, source, "PYMODULE" if name.startswith("trigcore") else kind


def licences(modules):
    """The licence files of Python, and of each package that has a module in the folder."""
    owners = packages_distributions()
    for name in {name for module in modules for name in owners.get(module.split(".")[0], [])}:
        texts = files_named(name, "LICEN", "COPYING", "NOTICE")
        if not texts and name not in (OTHER_LICENCES / "README.txt").read_text().split():
            sys.exit(f"{name} comes with no licence text. Add one to {OTHER_LICENCES}.")
        for file in {*texts, *files_named(name, "SBOMS")}:
            yield PurePath(name, *file.parts[1:]), file.locate()
    yield "Python/LICENSE.txt", python_licence()
    yield from ((path.name, path) for path in OTHER_LICENCES.iterdir())


def files_named(package, *words):
    paths = distribution(package).files
    return [path for path in paths if any(word in str(path).upper() for word in words)]


def zipped(name, contents):
    with ZipFile(Path(workpath, name), "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for inner_name, path in contents:
            archive.write(path, inner_name)
    return name, archive.filename, "DATA"


def python_licence():
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return next(str(path) for folder in folders for path in Path(folder).glob("LICENSE.txt"))


analysis = Analysis(
    ["main.py"],
    hiddenimports=[*own_modules(), *collect_submodules("trigcore_native")],
    datas=[*collect_data_files("trigcore"), *collect_data_files("trafilatura")],
    excludes=UNUSED_MODULES,
    optimize=2,
)
binaries = [
    (name, source, kind_of(name, kind))
    for name, source, kind in analysis.binaries
    if not matches(PurePath(name).name, UNUSED_LIBRARIES)
]
datas = [entry for entry in analysis.datas if not matches(PurePath(entry[0]).name, UNUSED_DATA)]
modules = [entry for entry in analysis.pure if not matches(entry[0], UNUSED_SUBMODULES)]
# The program itself is PyInstaller's bootloader.
datas.append(zipped("licences.zip", licences(["PyInstaller", *(name for name, _, _ in modules)])))
archive = PYZ([with_own_docstrings(module) for module in modules])
program = EXE(archive, analysis.scripts, name="trigcore", exclude_binaries=True)
COLLECT(program, binaries, datas, name="trigcore", strip=sys.platform != "win32")
