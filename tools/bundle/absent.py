"""A plugin of pytest. It skips a test, or a file of tests, that needs a package which is absent."""

import re
from collections.abc import Generator
from typing import Any

import pytest

_ABSENT = re.compile(r"No module named '(?!vast|_vast|gi\b)(\w+)")


def _skip_if_absent(report: Any) -> Any:
    if report.failed and (found := _ABSENT.search(str(report.longrepr))):
        report.outcome, report.longrepr = "skipped", (report.nodeid, 0, f"{found[1]} is absent")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, Any, Any]:
    return _skip_if_absent((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, Any, Any]:
    return _skip_if_absent((yield))
