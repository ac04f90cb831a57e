import time
from collections import Counter

import pytest

from tectum.media.inputs import Input


@pytest.fixture
def decoded(monkeypatch):
    """The name of each file whose frames are read, and how many."""
    counts, opened = Counter(), Input.open

    def counting(item, rate=None):
        footage = opened(item, rate)
        frames = footage.frames

        def read(*arguments):
            for frame in frames(*arguments):
                counts[item.path.name] += 1
                yield frame

        footage.frames = read
        return footage

    monkeypatch.setattr(Input, "open", counting)
    return counts


@pytest.fixture
def in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        yield
    time.tzset()
