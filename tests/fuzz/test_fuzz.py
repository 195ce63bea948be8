import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

fuzzing = runpy.run_path(str(Path(__file__).with_name("readers.py")))


@pytest.mark.parametrize("reader", fuzzing["READERS"])
@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    data=st.lists(st.integers(128, 255) | st.integers(0, 255), max_size=30),
    tail=st.text(max_size=2),
)
def test_a_reader_raises_nothing_but_input_errors(tmp_path_factory, reader, data, tail):
    folder = tmp_path_factory.getbasetemp()
    assert fuzzing["READERS"][reader](fuzzing["as_text"](data, reader) + tail, folder) is None


@pytest.mark.parametrize("reader", fuzzing["READERS"])
def test_a_long_run_has_seeds_and_can_reach_every_word(reader):
    assert len(set(fuzzing["seeds"](reader))) > 50
    assert len(fuzzing["WORDS"][reader].split(" ")) <= 128
