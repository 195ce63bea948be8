"""What the words of a sentence plainly say about its formulas.

Only a few turns of phrase are understood. Any other words about a name leave it in doubt, which
costs at most a missed error, where a guess could cost a false alarm.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from derive.documents.outline import Maths, Sentence


class Role(Enum):
    """The part that a formula plays, with the words that give it that part."""

    INTRODUCED = r"let|fix|consider|given"
    SUPPOSED = r"suppose|assume|assuming"
    NAMED = r"defin(?:e|ing)|set(?:ting)?|put(?:ting)?|writ(?:e|ing)|tak(?:e|ing)|choos(?:e|ing)"
    UNIVERSAL = r"for\s+(?:all|any|every|each|arbitrary)"
    CONDITION = r"for|if|when|whenever|provided|where|with|such\s+that|satisfying|here"
    REASON = r"since|because|as|using|recall(?:ing)?"
    MENTION = r"then|hence|thus|so|therefore|have|get|obtain|gives?|yields?|implies|holds?|follows"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_CUE = _words("|".join(f"(?P<{role.name}>{role.value})" for role in Role))
_DESCRIPTION = re.compile(
    r"\s*(?:be|is|are|denotes?)\b(.*?)(?=[,;:.]|\b(?:and|with|such|where|then|satisfying|we)\b|$)"
)
KINDS = {
    "positive": _words(r"(?<!non-)(?<!non )positive"),
    "nonnegative": _words("non-? ?negative"),
    "negative": _words(r"(?<!non-)(?<!non )negative"),
    "nonzero": _words("non-?zero"),
    "integer": _words("integers?|natural|sample size"),
    "natural": _words("natural|sample size"),
    "real": _words("reals?|scalars?"),
    "random": _words("random variables?"),
    "array": _words("vectors?|matri(?:x|ces)|operators?|tensors?"),
}
_NEUTRAL = _words(
    "the sample size|a|an|any|all|two|three|that|be|is|are|now|also|further|us|we|both|only|strictly"
    "|fixed|given|arbitrary|numbers?|values?|parameters?|constants?|independent|valued"
)
# Words after which a formula may hold only in circumstances that were not read.
_HEDGES = _words(
    r"some|exists?|certain|suitabl\w+|appropriate\w*|sufficient\w*|suffices?|enough|small|large"
    r"|solv\w+|solutions?|roots?|unique\w*|optim\w+|m(?:in|ax)imi[sz]\w+|stationary|critical"
    r"|to zero|equat(?:e|es|ing)|equality|equivalent\w*|iff|only if|need\w*|requir\w+|want|ensur\w+"
    r"|must|unless|except|otherwise|cases?|events?|probability|surely|contradiction|generality"
    r"|wlog|symmetry|induct\w+|assumptions?|hypothes[ie]s|conditions?|constraints?|choice|chosen"
    r"|under|mod|modulo|approximat\w+|roughly|up to|to first order|asymptotic\w*|convention"
    r"|not|never|cannot|false|wrong\w*|incorrect\w*|fails?|should|would|instead|whether|conjecture"
)
_TURNS = _words(
    r"to zero|solv(?:e|ing)|contradiction|contrary|generality|wlog|may assume|otherwise|events?"
    r"|(?:other|opposite|remaining|second) case|equality holds|with (?:high )?probability"
)
_HYPOTHESIS = re.compile(
    r"\b(?:if|when|whenever|provided(?: that)?|where|with|such that|satisfying|subject to|for"
    r"|for (?:all|any|every))[\s:]*$",
    re.IGNORECASE,
)
_DEFINING = _words(r"defined?|defining|denot(?:e|es|ed|ing)|introduc(?:e|ing)|abbreviat\w+")
THROUGHOUT = _words("throughout|henceforth|always|from now on|in the sequel|in what follows")
OTHER_BASE = _words(r"bits|base[- ](?:2|two|10|ten)|binary logarithms?")


@dataclass(frozen=True, slots=True)
class Phrase:
    """A formula in the text, with what the words around it say."""

    maths: Maths
    role: Role
    kinds: frozenset[str]
    unread: str  # words about it that were not understood
    after_comma: bool  # it may be a further condition, or already the conclusion


def phrases(parts: Sentence) -> Iterator[Phrase]:
    role = Role.MENTION
    runs = list(_runs(parts))
    for i, (before, formulas) in enumerate(runs[:-1]):
        after = runs[i + 1][0]
        if i and (described := _DESCRIPTION.match(before)):
            before = before[described.end() :]
        role, lead = _role(before, role)
        described = _DESCRIPTION.match(after)
        words = f"{lead} {described[1] if described else ''}"
        kinds = frozenset(kind for kind, pattern in KINDS.items() if pattern.search(words))
        for pattern in (_NEUTRAL, *KINDS.values()):
            words = pattern.sub("", words)
        unread = " ".join(re.findall(r"\w+", words))
        if role is Role.UNIVERSAL and not described and len(unread.split()) <= 2:
            unread = ""  # "for any step size", where the formula gives the range
        if re.match(r"\W*or\b", after) or re.search(r"\bor\W*$", before):
            role, unread = Role.MENTION, "or"
        elif re.match(r"\s*satisf(?:y|ies)\b", after):
            unread = "satisfies"
        for maths, after_comma in formulas:
            yield Phrase(maths, role, kinds, unread, after_comma)


def _runs(parts: Sentence) -> Iterator[tuple[str, list[tuple[Maths, bool]]]]:
    """Each list of formulas, as in "a, b and c", after the words that precede it."""
    before, words = "", ""
    run: list[tuple[Maths, bool]] = []
    for part in parts:
        if isinstance(part, str):
            words += part
        elif isinstance(part, Maths):
            if run and not re.fullmatch(r"\s*,?\s*(and)?\s*", words):
                yield before, run
                run = []
            before = before if run else words
            run.append((part, bool(run) and "and" not in words))
            words = ""
    if run:
        yield before, run
    yield words, []


def _role(before: str, previous: Role) -> tuple[Role, str]:
    """The role of the formula after `before`, and the words that describe it."""
    cues = list(_CUE.finditer(before))
    lead = before[cues[-1].end() :] if cues else before
    if not cues:
        continues = re.match(r"\s*,?\s*and\b", lead)
        return (previous, lead[continues.end() :]) if continues else (Role.MENTION, "")
    role = Role[str(cues[-1].lastgroup)]
    if role is Role.MENTION or re.search("[,;:]", lead) or len(lead.split()) > 6:
        return Role.MENTION, ""
    narrows = re.fullmatch(r"with|such\s+that|satisfying|where", cues[-1][0]) and len(cues) == 1
    if narrows and previous in (Role.INTRODUCED, Role.SUPPOSED, Role.NAMED):
        role = Role.SUPPOSED if previous is Role.SUPPOSED else Role.INTRODUCED
    return role, lead


def text_of(parts: Sentence) -> str:
    return "".join(part if isinstance(part, str) else " $ " for part in parts)


def hedge(parts: Sentence) -> str:
    """A word that makes the sentence less than a plain assertion, if there is one."""
    found = _HEDGES.search(text_of(parts))
    return found[0] if found else ""


def turn(text: str) -> str:
    """Words after which the rest of a passage may hold only in circumstances that were not read."""
    found = _TURNS.search(text)
    return found[0] if found else ""


def supposes(before: Sentence, after: Sentence) -> bool:
    """Whether the display between these words is a hypothesis, and not a step."""
    text = text_of(before)
    roles = [Role[str(cue.lastgroup)] for cue in _CUE.finditer(text)]
    while roles and roles[-1] in (Role.CONDITION, Role.UNIVERSAL, Role.REASON):
        if re.match(r"\W*then\b", text_of(after)) and re.search(r"(?i)\bif\b", text):
            return True
        roles.pop()
    if roles[-1:] == [Role.SUPPOSED] and not re.search(r"(?i)\bassuming\b", text):
        return True
    return bool(_HYPOTHESIS.search(text)) or (roles[-1:] == [Role.INTRODUCED] and names(before))


def names(before: Sentence) -> bool:
    """Whether the display after these words is announced as a definition."""
    text = text_of(before)
    cues = [cue for cue in _CUE.finditer(text) if cue.lastgroup == Role.MENTION.name]
    text = text[cues[-1].end() :] if cues else text
    bare = re.search(rf"(?i)\b(?:let|where|{Role.NAMED.value})[\s:]*$", text)
    return bool(bare or _DEFINING.search(text))


def trailing(after: Sentence, another_follows: bool) -> int:
    """How many of the parts after a display still speak of it."""
    for i, part in enumerate(after):
        turn = (
            r"[,;]\s*(?:and|while|whereas|but|so|hence|thus|which|we)\b|^\W*(?:and|while|then)\s+\w"
        )
        if isinstance(part, str) and re.search(turn, part) and (another_follows or "which" in part):
            return i
    return len(after)
