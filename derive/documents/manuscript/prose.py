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


def any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


CUE = any_of("|".join(f"(?P<{role.name}>{role.value})" for role in Role))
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
    "positive": any_of(r"(?<!non-)(?<!non )positive"),
    "nonnegative": any_of("non-? ?negative"),
    "negative": any_of(r"(?<!non-)(?<!non )negative"),
    "nonzero": any_of("non-?zero"),
    "integer": any_of("integers?|natural|sample size"),
    "natural": any_of("natural|sample size"),
    "real": any_of("reals?|scalars?"),
    "random": any_of("random variables?"),
    "array": any_of("vectors?|matri(?:x|ces)|operators?|tensors?|(?:semi-?)?definite"),
}
_NEUTRAL = any_of(
    "the sample size|a|an|any|all|two|three|that|be|is|are|now|also|further|us|we|both|only"
    "|strictly|fixed|given|arbitrary|numbers?|values?|parameters?|constants?|independent|valued"
    "|and|with|such"
    # The names of parameters that are free within the range given.
    "|(?:the )?(?:step[- ]?size|learning rate|(?:time )?horizon|dimension|smoothness|Lipschitz"
    "|confidence(?: level)?|accuracy|regulari[sz]ation|number of (?:samples|arms|experts|rounds))"
)
_CONSTANT = any_of("constants?")
_ANY = any_of("any|all|every|each|arbitrary|smoothness|Lipschitz")
# Words that are harmless if the chosen value is given.
CHOICE = any_of(r"optim\w+|m(?:in|ax)imi[sz]\w+|choice|chosen")
# Words that narrow a name's range in a way that is not read.
VAGUE = any_of(
    r"some|exists?|certain|suitabl\w+|appropriate\w*|sufficient\w*|enough|small|large"
    rf"|solutions?|roots?|unique\w*|stationary|critical|unless|except|{CHOICE.pattern}"
)
ASSUMPTION = "ass(um|m|$)|cond|hyp"  # how the names of such environments start
INDEPENDENT = re.compile(r"(?i)independen(t|ce)|\bi\.?i\.?d")
OF_A_LAW = any_of(
    r"sub-?(?:gaussian|exponential|gamma)|mean[- ]zero|zero[- ]mean|cent(?:e?red)|values in"
    r"|symmetric|uncorrelated|identically|copy|is non-?negative"
)
USUAL_MEANING = any_of("gamma function|digamma|Euler|natural logarithm")
THROUGHOUT = any_of("throughout|henceforth|always|from now on|in the sequel|in what follows")
STANDING = any_of(r"we (?:\w+ )?(?:assume|take)")
OTHER_BASE = any_of(r"bits|base[- ](?:2|two|10|ten)|binary logarithms?|logarithms are binary")
NATURAL_BASE = any_of(r"natural log\w*|log\w* (?:are|is) natural|nats")
CHANGING_CONSTANTS = any_of("line to line|each (?:occurrence|appearance)|place to place")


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
        if _CONSTANT.search(words) and (role is Role.CONDITION or not _ANY.search(before + proper)):
            unread = "constant"  # "for a constant C" and "let c > 0 be a constant" mean for some
        if after.startswith("-strongly"):
            unread = "strongly"  # which puts it below the constant of smoothness
        if re.match(r"\W*or\b", after) or re.search(r"\bor\W*$", before):
            role, unread = Role.MENTION, "or"
        for maths, after_comma in formulas:
            # "If x > 0, x**2 > 0." ends in its conclusion.
            concludes = after_comma and maths is formulas[-1][0] and after.lstrip().startswith(".")
            is_conclusion = concludes and re.search(r"\b(For|If|When|Since)\b", before)
            its_role = Role.MENTION if is_conclusion else role
            yield Phrase(maths, its_role, kinds, title, unread, after_comma)


def afterthoughts(after: Sentence) -> Iterator[Phrase]:
    """The ranges that "where" or "with" adds to the display before these words."""
    if re.match(r"\W*(where|with|here|in which)\b", text_of(after)):
        yield from (each for each in phrases(after) if each.role is not Role.UNIVERSAL)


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
    cues = list(CUE.finditer(before))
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


def first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[0] if found else ""


def vagueness(parts: Sentence) -> str:
    return first(VAGUE, text_of(parts))
