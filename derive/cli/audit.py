"""`derive audit`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.cli import options
from derive.derivation.paper import paper_named, paper_names
from derive.errors import NoAnswer

if TYPE_CHECKING:
    from derive.checking.workers import Pool


@click.command()
@click.argument("paper", required=False)
@click.option("--steps", is_flag=True, help="Show the proofs.")
@options.pool_options
@options.html_option
@options.json_option
def audit(paper: str | None, steps: bool, pool: Pool, html: Path | None, as_json: bool) -> None:
    """Re-derive a paper and check each printed claim.

    Without PAPER, every installed paper is audited.

    \b
    Example:
      derive audit gibbs --html gibbs.html
    """
    from derive.derivation.audit import Audit, entries_of, examine_all
    from derive.report.audits import audit_text
    from derive.report.json import result_json
    from derive.report.output import require_writable, write_whole
    from derive.report.progress import progress

    require_writable(html)
    audits = []
    for each in map(paper_named, paper_names() if paper is None else [paper]):
        entries = entries_of(each)
        results = progress(examine_all(entries, pool), len(entries), each.name)
        audits.append(Audit(each, tuple(results)))
    if html:
        from derive.report.html import audit_page

        write_whole(html, audit_page(audits))
    claims = [{"paper": a.paper.name, **result_json(r)} for a in audits for r in a.results]
    options.answer(as_json, {"claims": claims}, "\n\n\n".join(audit_text(a, steps) for a in audits))
    if failed := [repair.id for each in audits for repair in each.failed_repairs]:
        raise NoAnswer(f"a corrected statement fails: {', '.join(failed)}")
