"""What each bundled model says of the sample texts. Run this file to write the references anew."""

import json
from pathlib import Path

from trigcore import Tagger

ROOT = Path(__file__).parent.parent
FOLDER = Path(__file__).with_name("references")
# Name: the model, its texts, and the Tagger's options.
CASES = {
    "default": ("default", ROOT / "stories", {}),
    "default-thorough": ("default", ROOT / "stories", {"thorough": True}),
    "default-topics": ("default", ROOT / "stories", {"topics": ["flood", "hospital", "spiders"]}),
    "dangerous-speech": (ROOT / "models/dangerous-speech", FOLDER / "posts.jsonl", {}),
}


def outline(result):
    def placed(findings):
        return {
            finding.label: [[p.start, p.end, p.level] for p in finding.passages]
            for finding in findings
        }

    return {
        "verdict": result.verdict and result.verdict.label,
        "warnings": placed(result.warnings),
        "possible": placed(result.possible),
        "scores": {finding.label: finding.score for finding in result.findings},
    }


def results_of(name):
    model, texts, options = CASES[name]
    results = Tagger(model, device="cpu", **options).tag_files(texts)
    return {Path(result.id).name: outline(result) for result in results}


if __name__ == "__main__":
    for name in CASES:
        lines = (f" {json.dumps(id)}: {json.dumps(own)}" for id, own in results_of(name).items())
        (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
