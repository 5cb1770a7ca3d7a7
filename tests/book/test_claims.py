"""The chapters' claims on other seeds, and the answers to their exercises on every seed."""

import re

import pytest

import wmbook as wm
from scripts import sync
from tests.book import answers
from wmbook.book.excerpt import excerpts


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(1, 1 + metafunc.config.getoption("seeds")))


@pytest.mark.parametrize("name", sync.chapters())
def test_a_chapters_claims_and_answers_hold_on_another_seed(name, seed):
    twin, names = sync.pair(name)[1], {"__name__": __name__}
    source, changes = re.subn("(?m)^SEED = 0", f"SEED = {seed}", twin.read_text("utf-8"))
    assert changes == 1
    exec(compile(source, str(twin), "exec"), names)
    if not name.startswith("00"):
        getattr(answers, f"chapter_{name[:2]}")(**names)


@pytest.mark.parametrize("name", sync.chapters()[1:])
def test_the_answers_hold_on_the_seed_shown(name):
    # The shipped models come from the same recipe and seed as those that the chapters train.
    names = {"SEED": 0, "model": wm.pretrained("puck-pixels" if "pixels" in name else "puck")}
    if name[:2] in ("06", "08"):
        exec(excerpts(sync.pair(name)[0])[0].setup, names)
    getattr(answers, f"chapter_{name[:2]}")(**names)
