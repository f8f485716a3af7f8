"""The arithmetic behind the figures of the benchmark suite `bugs`, and its chart."""

from xml.etree import ElementTree

import pytest

from bench.chart import chart
from bench.measure.scores import MISSED, Bug, found_by, mean_speedup
from bench.programs.faulty import FAULTY, Faulty, seeds


def bug(rival: list[float], rettoken: list[float]) -> Bug:
    return Bug("program", "bug", 60, True, {"rival": rival, "rettoken": rettoken})


def test_a_miss_counts_as_the_full_length() -> None:
    missed_twice = bug([10, MISSED, MISSED], [1, 3, MISSED])
    assert (missed_twice.median("rival"), missed_twice.median("rettoken")) == (60, 3)
    assert missed_twice.speedup == 20 and missed_twice.is_common and not missed_twice.is_lost


def test_a_rare_bug_can_be_lost() -> None:
    rare = bug([10, MISSED, MISSED], [MISSED] * 3)
    assert rare.is_lost and not rare.is_common and rare.speedup == 1


def test_the_mean_is_geometric() -> None:
    assert mean_speedup([bug([32], [2]), bug([1], [4])]) == pytest.approx(2)


def test_bugs_are_counted_by_trial() -> None:
    bugs = [bug([5, 40], [1, 1]), bug([20, MISSED], [1, 1])]
    assert [found_by(bugs, "rival", share) for share in (0, 0.5, 1)] == [[0, 0], [2, 0], [2, 1]]


def test_the_chart_ends_at_each_sides_median() -> None:
    svg = ElementTree.fromstring(chart([bug([5], [1]), *[bug([MISSED], [2])] * 6]))
    texts = [element.text for element in svg.iter() if element.text]
    assert texts[texts.index("rettoken") - 1] == "7" and texts[-2] == "1"


def test_a_line_names_a_bug_before_its_function_does() -> None:
    faulty = Faulty(bugs={"wide": ("parse",), "narrow": ("parse.c:7",)})
    assert faulty.bug_at("parse", "parse.c:7") == "narrow"
    assert faulty.bug_at("parse", "parse.c:8") == "wide"
    assert faulty.bug_at("other", "other.c:1") == "other (not read)"


@pytest.mark.parametrize("name", FAULTY)
def test_each_program_has_seeds(name: str) -> None:
    assert any(seeds(name).iterdir())
