"""The seven aspects and their weights, from Table I of Findawati et al."""

from typing import Any

ASPECTS = {
    "social-context": "Draws on a live grievance or divide: faith, ethnicity, sexuality, money",
    "historical-context": "Draws on a past conflict, scandal or long enmity",
    "dehumanization": "Likens people to animals, filth, demons or slaves",
    "accusation-in-a-mirror": "Says that the target gravely harms or threatens the audience",
    "attack-on-women-and-children": "Says that the target harms or threatens women or children",
    "questioning-loyalty": "Calls members of the speaker's own nation or faith traitors",
    "threat-to-group": "Says that the target taints the group, or must be driven out",
}
CALL = "Urges, threatens or approves physical harm to people"
CODES = dict(zip(["C1", "C2", "M1", "M2", "M3", "M4", "M5"], ASPECTS, strict=True))


def _group(share: float, **weights: float) -> dict[str, Any]:
    return {"share": share, "weights": {CODES[code]: weight for code, weight in weights.items()}}


VERDICT = {
    "groups": {
        "context": _group(0.5, C1=0.67, C2=0.33),
        "message": _group(0.5, M1=0.13, M2=0.46, M3=0.06, M4=0.13, M5=0.22),
    },
    "dangerous_above": 0.55,
}
