"""`pytest --derive`. Every pytest run imports this module, so it imports nothing of the engine."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("derive").addoption(
        "--derive",
        action="store_true",
        help="run notebooks, claim files and manuscripts as tests; a refuted claim fails",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not parent.config.getoption("derive"):
        return None
    from derive.pytest_items import collector_for

    return collector_for(file_path, parent)
