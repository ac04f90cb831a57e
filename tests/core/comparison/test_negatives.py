"""The other inputs' fixations, which shuffled AUC takes for its negatives."""

from pathlib import Path

import numpy as np
import pytest

from scenes import save_picture, spot
from tectum.comparison import tasks
from tectum.comparison.variants import make_variants
from tectum.truth.matching import TruthSource


@pytest.mark.parametrize(("most", "stride"), [(100, 1), (20, 2), (12, 4)])
def test_too_many_are_thinned_evenly_and_an_inputs_own_are_left_out(monkeypatch, most, stride):
    monkeypatch.setattr(tasks, "MOST_NEGATIVES", most)
    for number in range(5):
        save_picture(f"in/{number}.png", spot())
    Path("f.csv").write_text("image,x,y\n" + "".join(f"{x // 7},{x},9\n" for x in range(35)))
    variants = make_variants("center", {}, {}, [])
    found, _ = tasks.find_tasks(variants, TruthSource(Path("f.csv")), "in", ())
    others = tasks.all_fixations(found).without("2")
    columns = np.floor(others[:, 0] * spot().shape[1])
    assert columns.tolist() == [x for x in range(0, 35, stride) if x // 7 != 2]
