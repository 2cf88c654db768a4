"""What a clone and `pip install` must give. `.ci/lower-bounds` tests the declared versions."""

import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from trigcore.runtime.bundle import MANIFEST, open_bundle

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# Where a module's name is not that of its requirement. distributed pins dask to its own version.
REQUIREMENT_OF = {"PIL": "pillow", "Sastrawi": "pysastrawi", "dask": "distributed"}
# The files that run only with an extra.
EXTRA_OF = {
    "pipelines/aspects/words.py": "indonesian",
    "pipelines/topics/lemmas.py": "topics",
    "reports/scorecard.py": "plot",
    "runs/cluster/__init__.py": "cluster",
    "runs/cluster/worker.py": "cluster",
}


def git(*arguments):
    return subprocess.check_output(["git", "-C", ROOT, *arguments], encoding="utf-8")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a clone")
def test_a_checkout_with_windows_line_ends_keeps_the_models_hashes(tmp_path):
    tracked = git("ls-files", "*models/*", "tests/passages/format-1").splitlines()
    git("-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path}/", "LICENSE", *tracked)
    assert b"\r\n" in (tmp_path / "LICENSE").read_bytes()
    bundles = [open_bundle(manifest.parent) for manifest in tmp_path.rglob(MANIFEST)]
    assert {"default", "english", "dangerous-speech"} <= {bundle.folder.name for bundle in bundles}
    for bundle in bundles:
        for name in bundle.hashes:
            assert bundle.read(name)  # raises unless the hash matches


def third_party_imports(path):
    modules = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.append(node.module)
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    return {REQUIREMENT_OF.get(name, name) for name in packages if not name.startswith("trigcore")}


def names(requirements):
    return {re.match(r"[\w-]+", requirement)[0].lower() for requirement in requirements}


def test_what_is_imported_is_declared_and_what_is_declared_is_imported():
    base, imported = names(PROJECT["dependencies"]), set()
    for path in (ROOT / "trigcore").rglob("*.py"):
        extra = EXTRA_OF.get(path.relative_to(ROOT / "trigcore").as_posix())
        imports = third_party_imports(path)
        assert imports <= base | names(PROJECT["optional-dependencies"].get(extra, [])), path
        imported |= imports
    assert base <= imported
