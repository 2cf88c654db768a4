"""From what a reader types to a label. Never a guess: a typo must not become an all-clear."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from trigcore.errors import SetupError
from trigcore.labels import PAN_LABELS

# Each name is no wider than its label, so that "not found" holds for the name too.
_EVERYDAY = {
    "pornographic-content": "sex, sex scene, sexual content, explicit sex, smut, porn, pornography",
    "violence": "murder, torture, fighting, physical violence, graphic violence",
    "death": "character death, major character death, bereavement, dead body, dead bodies",
    "sexual-assault": "rape, attempted rape, sexual violence, sexual abuse, non con, SA",
    "abuse": "domestic abuse, domestic violence, emotional abuse, physical abuse",
    "blood": "gore, bleeding",
    "suicide": "suicidal thoughts, suicidal ideation, suicide attempt, attempted suicide",
    "pregnancy": "pregnant, pregnancies",
    "child-abuse": "child neglect, cruelty to children",
    "homophobia": "biphobia, lesbophobia",
    "self-harm": "self injury, self harming, self mutilation, cutting",
    "dying": "terminal illness, deathbed",
    "kidnapping": "kidnap, captivity, hostage",
    "mental-illness": "mental health, depression, psychosis, PTSD, panic attack",
    "dissection": "autopsy, dismemberment, vivisection",
    "eating-disorders": "anorexia, bulimia, binge eating, disordered eating",
    "body-hatred": "body image, body dysmorphia, dysphoria",
    "childbirth": "birth, giving birth",
    "racism": "racial slur, antisemitism, slavery",
    "miscarriages": "stillbirth, pregnancy loss",
    "transphobia": "misgendering, deadnaming",
    "fat-phobia": "fat shaming",
    "animal-death": "dog death, cat death, pet death, horse death, dead animal, the dog dies",
    "ableism": "ablism",
    "animal-cruelty": "animal abuse, animal harm, animal neglect, cruelty to animals",
    "war": "warfare",
    "addiction": "alcoholism, alcohol abuse, drug abuse, drug addiction, substance abuse",
}


def _key(name: str) -> str:
    """The same whatever the case, spaces, hyphens or plural s."""
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")


def _names(labels: Collection[str]) -> dict[str, str]:
    everyday = {
        _key(name): label
        for label in labels
        for name in _EVERYDAY.get(label, "").split(",")
        if name
    }
    return everyday | {_key(label): label for label in labels}


def profile_labels(labels: Collection[str]) -> list[str]:
    """A profile serves every model, so beside this one's labels it may name the default's."""
    return [*labels, *PAN_LABELS, *_EVERYDAY]


def label_named(name: str, labels: Collection[str]) -> str:
    """The one of `labels` that `name` stands for. Raises `SetupError` if there is none."""
    if name in labels:
        return name
    names = _names(labels)
    if _key(name) and _key(name) in names:
        return names[_key(name)]
    close = get_close_matches(_key(name), names, n=1, cutoff=0.75)
    hint = f"Did you mean {names[close[0]]!r}?" if close else "`trigcore labels` lists them."
    raise SetupError(
        f"The model has no label {name!r}. {hint} To search for a topic of your own, use --topic."
    )
