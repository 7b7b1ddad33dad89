"""What must hold of the engine on any input, tried on seeded variations in memory."""

import pytest
from support import CORPUS, ROOT, driver

PTX = [CORPUS / "movmatrix-sink-ptx/kernel.ptx", *sorted((ROOT / "tests/data").glob("*.ptx"))]
CUDA = [CORPUS / "surface-reduce-xor/kernel.cu", CORPUS / "empty-functor-param/kernel.cu"]

each_source = pytest.mark.parametrize(
    "source", PTX + CUDA, ids=lambda path: f"{path.parent.name}-{path.name}"
)


def assert_holds(name, seeds, source):
    telling = int(driver("properties", name, seeds, source).stdout)
    assert telling > seeds / 4


@each_source
def test_text_survives_lexing_and_printing(source):
    assert_holds("printing", 100, source)


@each_source
def test_edits_commute_where_they_do_not_overlap(source):
    assert_holds("commuting", 300, source)


@each_source
def test_the_sweep_removes_nothing_that_no_edit_orphaned(source):
    assert_holds("sweeping", 20, source)


@each_source
def test_a_search_ends_with_a_failing_result_from_which_no_single_edit_can_go(source):
    assert_holds("searching", 6, source)
