"""No test runs most benchmarks, so this checks that a change elsewhere has not taken away what they import."""

import importlib
import pkgutil

import pytest

import benchmarks

NEED_ORTOOLS = {"planning", "planning_solver"}


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(benchmarks.__path__)])
def test_a_benchmark_can_be_imported_and_says_what_it_does(name):
    if name in NEED_ORTOOLS:
        pytest.importorskip("ortools")
    assert importlib.import_module(f"benchmarks.{name}").__doc__
