"""What the words of a sentence plainly say about its formulas.

Only a few turns of phrase are understood. Any other words about a name leave it in doubt, which
costs at most a missed error, where a guess could cost a false alarm.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

from derive.documents.manuscript.outline import Maths, Sentence


class Role(Enum):
    """The part that a formula plays, with the words that give it that part."""

    INTRODUCED = r"let|fix|consider|given"
    SUPPOSED = r"suppose|assume|assuming"
    NAMED = r"defin(?:e|ing)|set(?:ting)?|put(?:ting)?|writ(?:e|ing)|tak(?:e|ing)|choos(?:e|ing)"
    UNIVERSAL = r"for\s+(?:all|any|every|each|arbitrary)"
    CONDITION = r"for|if|when|whenever|provided|where|with|such\s+that|satisfy(?:ing)?|here"
    REASON = r"since|because|as|using|recall(?:ing)?"
    MENTION = r"then|hence|thus|so|therefore|have|get|obtain|gives?|yields?|implies|holds?|follows"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_CUE = _words("|".join(f"(?P<{role.name}>{role.value})" for role in Role))
_NEW_CLAUSE = "|".join(["we|the|it|there|one|this|by|in|which|while", *(r.value for r in Role)])
# The words that describe the formula before them, and any that add to the description.
_DESCRIPTION = re.compile(
    rf"""(?P<proper>(?:\s*(?:be|is|are|denotes?)(?:\s+the|\s+in)?\b)?
            (?:(?!\b(?:{_NEW_CLAUSE}|and|having|whose)\b)[^,;:.()])*)
        (?P<more>(?:(?<=\w\s)and|with|such\s+that|having|whose)(?:\s+the)?\b
            (?:(?!\b(?:{_NEW_CLAUSE})\b)[^,;:.()])*)?""",
    re.VERBOSE,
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
    "array": _words("vectors?|matri(?:x|ces)|operators?|tensors?|(?:semi-?)?definite"),
}
_NEUTRAL = _words(
    "the sample size|a|an|any|all|two|three|that|be|is|are|now|also|further|us|we|both|only"
    "|strictly|fixed|given|arbitrary|numbers?|values?|parameters?|constants?|independent|valued"
    "|and|with|such"
)
# Words that are harmless if the chosen value is given.
CHOICE = _words(r"optim\w+|m(?:in|ax)imi[sz]\w+|choice|chosen")
# Words that narrow a name's range in a way that is not read.
_VAGUE = _words(
    r"some|exists?|certain|suitabl\w+|appropriate\w*|sufficient\w*|enough|small|large"
    rf"|solutions?|roots?|unique\w*|stationary|critical|unless|except|{CHOICE.pattern}"
)
# Words beside which a display may hold only in circumstances that were not read.
_HEDGES = _words(
    rf"{_VAGUE.pattern}|suffices?|solv\w+|to zero|equat(?:e|es|ing)|equality|equivalent\w*|iff"
    r"|only if|need\w*|(?<!as )requir\w+|want|ensur\w+|must|otherwise|cases?|events?"
    r"|probability|surely|generality|wlog|symmetry|induct\w+|assumptions?|hypothes[ie]s"
    r"|conditions?|constraints?|under|mod|modulo|approximat\w+|roughly|up to"
    r"|to first order|asymptotic\w*|convention|not|never|cannot|would|instead|whether|conjecture"
)
_DENIALS = _words(r"false|wrong\w*|incorrect\w*|fails?|should|contradict\w+|absurd|impossible")
_TURNS = _words(
    r"to zero|solv(?:e|ing)|contradiction|contrary|generality|wlog|may assume|otherwise|events?"
    r"|(?:other|opposite|remaining|second) case"
)
_HYPOTHESIS = re.compile(
    r"\b(?:let|if|when|whenever|provided(?: that)?|where|with|such that|satisfy(?:ing)?"
    r"|subject to|for|for (?:all|any|every))[\s:]*$",
    re.IGNORECASE,
)
_DEFINING = _words(r"defined?|defining|denot(?:e|es|ed|ing)|introduc(?:e|ing)|abbreviat\w+")
_ASIDE = _words(r"which|equality|tight|sharp|attained|achieved|example|instance|particular")
_NEXT_CLAUSE = re.compile(r"(?:^\W*|[,;]\s*)(?:and|while|whereas|but|so|hence|thus|we)\b")
ASSUMPTION = "ass(um|m|$)|cond|hyp"  # how the names of such environments start
INDEPENDENT = re.compile(r"(?i)independent|i\.?i\.?d")
USUAL_MEANING = _words("gamma function|digamma|Euler|natural logarithm")
THROUGHOUT = _words("throughout|henceforth|always|from now on|in the sequel|in what follows")
OTHER_BASE = _words(r"bits|base[- ](?:2|two|10|ten)|binary logarithms?")


@dataclass(frozen=True, slots=True)
class Phrase:
    """A formula in the text, with what the words around it say."""

    maths: Maths
    role: Role
    kinds: frozenset[str]
    title: str  # words before it that were not understood, as in "with mean m > 0"
    unread: str  # and words after it
    after_comma: bool  # it may be a further condition, or already the conclusion


def phrases(parts: Sentence) -> Iterator[Phrase]:
    role = Role.MENTION
    runs = list(_runs(parts))
    for i, ((before, formulas), (after, _)) in enumerate(pairwise(runs)):
        role, lead = _role(before[len(_described(before)[0]) :] if i else before, role)
        proper, more = _described(after)
        is_denied = re.search(r"\b(not|no|never)\b", proper)
        is_said = role is not Role.MENTION or re.match(r"\s*(be|is|are|denotes?)\b", proper)
        proper, more = (proper, more) if is_said else ("", "")
        words = "" if is_denied else f"{lead} {proper}"
        kinds = frozenset(kind for kind, pattern in KINDS.items() if pattern.search(words))
        unread, title = _unread(proper) or _unread(more, [_NEUTRAL]), _unread(lead)
        if role is Role.REASON or (role is Role.UNIVERSAL and len(title.split()) <= 2):
            title = ""  # "using the inequality", "for any step size"
        if role is Role.CONDITION and re.search(r"\bconstants?\b", words):
            title = "constant"  # "for a constant C" means for some
        if re.match(r"\W*or\b", after) or re.search(r"\bor\W*$", before):
            role, unread = Role.MENTION, "or"
        for maths, after_comma in formulas:
            # "If x > 0, x**2 > 0." ends in its conclusion.
            concludes = after_comma and maths is formulas[-1][0] and after.lstrip().startswith(".")
            is_conclusion = concludes and re.search(r"\b(For|If|When|Since)\b", before)
            its_role = Role.MENTION if is_conclusion else role
            yield Phrase(maths, its_role, kinds, title, unread, after_comma)


def _described(after: str) -> tuple[str, str]:
    found = _DESCRIPTION.match(after)
    return (found["proper"], found["more"] or "") if found else ("", "")


def _unread(words: str, understood: Sequence[re.Pattern[str]] = (_NEUTRAL, *KINDS.values())) -> str:
    for pattern in understood:
        words = pattern.sub("", words)
    return " ".join(re.findall(r"\w+", words))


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
    narrows = (
        re.fullmatch(r"with|such\s+that|satisfy(?:ing)?|where", cues[-1][0]) and len(cues) == 1
    )
    if narrows and previous in (Role.INTRODUCED, Role.SUPPOSED, Role.NAMED):
        role = Role.SUPPOSED if previous is Role.SUPPOSED else Role.INTRODUCED
    return role, lead


def text_of(parts: Sentence) -> str:
    return "".join(
        each if isinstance(each, str) else " $ " * isinstance(each, Maths) for each in parts
    )


def between_displays(parts: Sentence) -> list[Sentence]:
    gaps: list[Sentence] = [[]]
    for part in parts:
        if isinstance(part, Maths) and part.display:
            gaps.append([])
        else:
            gaps[-1].append(part)
    return gaps


def _first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[0] if found else ""


def vagueness(parts: Sentence) -> str:
    return _first(_VAGUE, text_of(parts))


def hedge(parts: Sentence) -> str:
    text = text_of(parts)
    return _first(_HEDGES, CHOICE.sub("", text)) or _first(CHOICE, text)


def denial(text: str) -> str:
    return _first(_DENIALS, text)


def turn(text: str) -> str:
    """Words after which the rest of a passage may hold only in circumstances that were not read."""
    return _first(_TURNS, text)


def explains(after: Sentence) -> bool:
    return bool(re.fullmatch(r"[\s,]*(where|with)[\s:]*", text_of(after)))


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
    return bool(_HYPOTHESIS.search(text))


def names(before: Sentence) -> bool:
    """Whether the display after these words is announced as a definition."""
    text = text_of(before)
    cues = [cue for cue in _CUE.finditer(text) if cue.lastgroup == Role.MENTION.name]
    text = text[cues[-1].end() :] if cues else text
    bare = re.search(rf"(?i)\b(?:let|where|{Role.NAMED.value})[\s:]*$", text)
    return bool(bare or _DEFINING.search(text))


def trailing(after: Sentence, another_follows: bool) -> tuple[Sentence, Sentence]:
    """The words after a display that still speak of it, and those that go on to something else."""
    for i, part in enumerate(after):
        if isinstance(part, str):
            found = _ASIDE.search(part) or (_NEXT_CLAUSE.search(part) if another_follows else None)
            if found:
                return [*after[:i], part[: found.start()]], [part[found.start() :], *after[i + 1 :]]
    return after, []
