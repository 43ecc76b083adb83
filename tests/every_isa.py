"""A pytest plugin that repeats, on each other instruction set, the tests that called a kernel.

The instruction set is fixed at import, so each runs in a child pytest with the same arguments. Its
reports come back through a pipe and count like any other. Setting LANEWISE_ISA runs that one alone.
"""

import json
import os
import subprocess
import sys
import tempfile

import pytest

from lanewise._backend import ISA, native, runnable_isas

ORDER = "LANEWISE_TESTS_TO_REPEAT"  # tells a child its pipe and its test functions


def function_of(node):
    return node.nodeid.partition("[")[0]


class Parent:
    def __init__(self):
        self.functions = set()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        before = native.call_count()
        result = yield
        if native.call_count() > before and not item.get_closest_marker("one_isa"):
            self.functions.add(function_of(item))
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session):
        result = yield
        for isa in runnable_isas():
            if isa != ISA and self.functions and not session.shouldfail:
                self.repeat(session, isa)
        return result

    def repeat(self, session, isa):
        config = session.config
        reader, writer = os.pipe()
        order = json.dumps([writer, sorted(self.functions)])
        with tempfile.TemporaryFile("w+") as log, open(reader) as messages:
            child = subprocess.Popen(
                [sys.executable, "-m", "pytest", *config.invocation_params.args],
                cwd=config.invocation_params.dir,
                env=os.environ | {"LANEWISE_ISA": isa, ORDER: order},
                pass_fds=[writer],
                stdout=log,
                stderr=log,
            )
            os.close(writer)
            failed_before = session.testsfailed
            session.testscollected += int(messages.readline() or 0)
            for line in messages:
                report = config.hook.pytest_report_from_serializable(
                    config=config, data=json.loads(line)
                )
                report.nodeid += f"@{isa}"
                report.location = (*report.location[:2], f"{report.location[2]}@{isa}")
                if report.skipped and isinstance(report.longrepr, list):
                    report.longrepr = tuple(report.longrepr)
                config.hook.pytest_runtest_logreport(report=report)
            if child.wait() != (session.testsfailed > failed_before):
                log.seek(0)
                why = f"pytest on {isa} ended with status {child.returncode}\n{log.read()[-8000:]}"
                crash = pytest.TestReport(isa, (isa, None, isa), {}, "failed", why, "call")
                config.hook.pytest_runtest_logreport(report=crash)


class Child:
    def __init__(self, config, order):
        writer, functions = json.loads(order)
        self.config, self.writer, self.functions = config, writer, set(functions)
        self.files = {config.rootpath / name.partition("::")[0] for name in functions}

    def send(self, message):
        with open(self.writer, "w", closefd=False) as pipe:
            print(json.dumps(message), file=pipe)

    def pytest_ignore_collect(self, collection_path):
        return (collection_path.is_file() and collection_path not in self.files) or None

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if function_of(item) in self.functions]

    def pytest_collection_finish(self, session):
        self.send(len(session.items))

    def pytest_runtest_logreport(self, report):
        self.send(self.config.hook.pytest_report_to_serializable(config=self.config, report=report))


def register(config):
    if order := os.environ.pop(ORDER, None):
        config.pluginmanager.register(Child(config, order))
    elif not os.environ.get("LANEWISE_ISA"):
        config.pluginmanager.register(Parent())
