"""The extension and the Calibre plugin are loaded as they stand, so each repeats the version."""

import json
from pathlib import Path

from trigcore import __version__

INTEGRATIONS = Path(__file__).parent.parent / "integrations"


def test_the_extension_has_the_projects_version():
    manifest = json.loads((INTEGRATIONS / "browser" / "manifest.json").read_bytes())
    assert manifest["version"] == __version__


def test_the_calibre_plugin_has_the_projects_version():
    plugin = (INTEGRATIONS / "calibre" / "trigcore_plugin" / "__init__.py").read_text("utf-8")
    assert f"    version = ({__version__.replace('.', ', ')})\n" in plugin
