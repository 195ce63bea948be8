"""The paper's statements as printed, errors included, one file per section.

Each check takes the transcription, and the model that it is compared with, as default arguments.
"""

from collections.abc import Iterator

from derive.derivation.paper import Entry


def entries() -> Iterator[Entry]:
    from theorems.gibbs.printed import (
        section_2,
        section_3,
        section_4,
        section_5,
        section_6,
        table_1,
    )

    for section in (section_2, section_6, section_3, section_4, table_1, section_5):
        yield from section.entries()
