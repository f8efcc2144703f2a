"""pytest_program.py FOLDER [PATTERN]: runs pytest, and reports to test/run as cmocka does."""

import sys
from fnmatch import fnmatchcase

import pytest


class Subunit:
    def __init__(self, pattern):
        self.pattern = pattern
        self.reports = []

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if fnmatchcase(item.name, self.pattern)]

    def pytest_collectreport(self, report):
        if not report.passed:
            self.pytest_runtest_logstart(report.nodeid)
            self.pytest_runtest_logreport(report)
            self.pytest_runtest_logfinish(report.nodeid)

    def pytest_runtest_logstart(self, nodeid):
        self.reports = []
        print(f"test: {nodeid}", flush=True)

    def pytest_runtest_logreport(self, report):
        self.reports.append(report)

    def pytest_runtest_logfinish(self, nodeid):
        if failures := [report.longreprtext for report in self.reports if report.failed]:
            print(f"failure: {nodeid} [", *failures, "]", sep="\n")
        elif any(report.skipped for report in self.reports):
            print(f"skip: {nodeid}")
        else:
            print(f"success: {nodeid}")


subunit = Subunit(sys.argv[2] if len(sys.argv) > 2 else "*")
status = pytest.main([sys.argv[1], "-p", "no:terminal", "-p", "no:cacheprovider"], [subunit])
sys.exit(0 if status == pytest.ExitCode.NO_TESTS_COLLECTED else status)
