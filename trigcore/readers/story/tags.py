"""An author's tags to our labels."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from trigcore.document import AuthorTags

_TAG_FIELD = re.compile(r"warning|tags|genre|rating", re.I)
_CHOSE_NOT = re.compile(r"cho+se not to (?:use (?:archive )?warnings|warn)", re.I)
_NONE_APPLY = re.compile(r"no (?:archive )?warnings apply", re.I)
_ARCHIVE_WARNING = re.compile(
    r"graphic depictions of violence|major character death|rape/non-con|underage(?: sex)?", re.I
)

# Phrases that declare a label wherever they stand in a tag.
_ANYWHERE = {
    "pornographic-content": r"smut\w*|porn|pwp|(?:explicit|graphic) sex(?:ual content)?"
    r"|(?:oral|anal|vaginal|rough) sex|(?:blow|hand) ?jobs?",
    "violence": r"violence|torture|murders?|beatings?|stabbings?|shootings?|massacres?",
    "death": r"(?:character|child|parent|parental|family|sibling) deaths?|mcd|murders?|grief"
    r"|mourning|funerals?|(?:death|loss) of (?:a )?(?:parent|child|sibling|spouse|loved one)s?"
    r"|every(?:one|body) dies|(?:character|someone) dies",
    "sexual-assault": r"raped?|non ?con|dub ?con|dubious consent|molestation"
    r"|sexual(?:ly)? (?:assault|abuse|violence|coercion)d?|non ?consensual (?:sex|touching)",
    "abuse": r"(?:domestic|emotional|physical|psychological|verbal|sexual|spousal|child) abuse"
    r"|domestic violence|abusive|gaslighting",
    "blood": r"gore|gory|bleeding|bloodshed|blood (?:loss|drinking|play)|bloodplay",
    "suicide": r"suicid(?:e|es|al)(?! squad| mission)",
    "pregnancy": r"pregnan(?:t|cy|cies)|mpreg",
    "child-abuse": r"child(?:hood)? (?:\w+ )?(?:abuse|neglect)|abusive (?:parent|father|mother)s?",
    "incest": r"incest(?:uous)?|twincest",
    "homophobia": r"(?:homo|bi|lesbo|queer)phobi[ac]",
    "self-harm": r"self ?(?:harm(?:ing)?|injury|mutilation)",
    "dying": r"terminal(?:ly)? ill(?:ness|nesses)?|death ?bed",
    "kidnapping": r"kidnap(?:s|ped|ping|pings)?|abduct(?:ed|ions?)|captivity|hostages?",
    "mental-illness": r"mental(?:ly)? (?:ill(?:ness|nesses)?|health|breakdown|institutions?)"
    r"|(?<!great )depression|c?ptsd|post ?traumatic stress|(?:panic|anxiety) attacks?|psychosis"
    r"|schizophrenia|bipolar|ocd|(?:anxiety|personality|identity|compulsive) disorder",
    "dissection": r"dissection|vivisection|autopsy|autopsies|dismemberment",
    "eating-disorders": r"eating disorders?|disordered eating|anorexi[ac]|bulimi[ac]|binge eating",
    "body-hatred": r"body (?:hatred|image|dysmorphi[ac])|dysphoria",
    "childbirth": r"child ?birth|giving birth|labou?r and delivery",
    "racism": r"racis[mt]|racial slurs?|anti ?semiti(?:sm|c)",
    "sexism": r"sexis[mt]",
    "miscarriages": r"miscarriages?(?! of justice)|still ?birth|stillborn|pregnancy loss",
    "transphobia": r"transphobi[ac]|transmisogyny|misgendering|dead ?naming",
    "abortion": r"abortions?",
    "fat-phobia": r"fat ?(?:phobi[ac]|shaming)",
    "animal-death": r"(?:animal|pet|dog|cat) deaths?|death of an? (?:pet|animal)|dead animals?",
    "ableism": r"able?is[mt]",
    "classism": r"classis[mt]",
    "misogyny": r"misogyn(?:y|ist|istic)",
    "animal-cruelty": r"animal (?:cruelty|abuse|harm|neglect)|(?:cruelty|harm) to animals",
}
# Words that declare a label only alone: not in "Death Eaters", "Blood Magic" or "Drug Abuse".
_ALONE = {
    "pornographic-content": r"sex|sexual content|sex scenes?|lemons?",
    "death": r"deaths?",
    "abuse": r"abuse",
    "blood": r"blood",
    "underage": r"under ?age(?: sex)?",
    "self-harm": r"cutting",
    "dying": r"dying",
    "mental-illness": r"anxiety",
    "childbirth": r"birth",
}
_QUALIFIER = (
    r"implied|referenced|references?|past|mentions?|mentioned|discussions?|depictions?|graphic|non"
    r"|explicit|mild|minor|major|brief|heavy|some|slight|lots|a|lot|bit|little|of|to|for|tw|cw"
    r"|trigger|content|warnings?|canon|canonical|typical|temporary|attempted|off|screen|aftermath"
)
_PHRASES = {label: re.compile(rf"\b(?:{words})\b(?! free)") for label, words in _ANYWHERE.items()}
_WORDS = {
    label: re.compile(rf"(?:(?:{_QUALIFIER}) )*(?:{words})(?: (?:{_QUALIFIER}))*")
    for label, words in _ALONE.items()
}
_CLAUSE_BREAK = re.compile(r" [-–—] |[;.]|\b(?:but|just|only)\b")
_DENIAL = re.compile(
    r"\b(?:no|nobody|never|without|zero|(?:not|isn t)(?! (?:\w+ )?(?:graphic|explicit|detailed)))\b"
    r"(?! beta)"
)


def author_tags(fields: Iterable[tuple[str, str]], subjects: list[str]) -> AuthorTags:
    """From a tag block or, failing that, from metadata that holds an archive's warnings."""
    values = [value for label, value in fields if _TAG_FIELD.search(label)]
    if not values and any(map(_is_from_archive, subjects)):
        values = subjects
    tags = (" ".join(tag.split()) for value in values for tag in value.split(","))
    # Calibre can write the plugin's findings into a book's subjects. They are not the author's.
    raw = tuple(dict.fromkeys(tag for tag in tags if tag and not tag.startswith("trigcore:")))
    labels = {label for tag in raw for label in _labels(tag[:200])}
    if "kidnapping" in labels:
        labels.add("abduction")
    return AuthorTags(raw, tuple(sorted(labels)), _stance(raw))


def _is_from_archive(tag: str) -> bool:
    return bool(_ARCHIVE_WARNING.fullmatch(tag) or _CHOSE_NOT.search(tag) or _NONE_APPLY.match(tag))


def _stance(
    raw: tuple[str, ...],
) -> Literal["untagged", "tagged", "no-warnings-apply", "chose-not-to-warn"]:
    if any(map(_CHOSE_NOT.search, raw)):
        return "chose-not-to-warn"
    if any(map(_NONE_APPLY.match, raw)) and not any(map(_ARCHIVE_WARNING.fullmatch, raw)):
        return "no-warnings-apply"
    return "tagged" if raw else "untagged"


def _labels(tag: str) -> Iterator[str]:
    for clause in _CLAUSE_BREAK.split(tag.casefold()):
        words = " ".join(re.findall(r"\w+|[/&]", clause))
        claimed = _DENIAL.split(words)[0]
        yield from (label for label, phrase in _PHRASES.items() if phrase.search(claimed))
        for item in re.split(r"[/&]|\band\b", claimed):
            yield from (label for label, word in _WORDS.items() if word.fullmatch(item.strip()))
