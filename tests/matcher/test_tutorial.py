"""The tutorial on a lab's landmarks, on the tiny backbone and with a short training."""

import numpy as np

from manual import DOCS, command, follow, picture_of
from ugm.data import load_dataset, read_landmarks


def test_the_tutorial(tiny, tmp_path, monkeypatch):
    def briefly(words):
        short = [*tiny, "epochs=1", "steps=40", "pairs=2", "views=26"]
        command([*words, *(short if words[0] == "ugm.train" else ["--upright"])])

    monkeypatch.chdir(tmp_path)
    follow(page := DOCS / "tutorials/landmarks.md", briefly)
    assert (tmp_path / picture_of(page)).stat().st_size

    truth = {each.image.name: each.points for each in load_dataset("toy").test}
    placed = read_landmarks("landmarks.csv")
    assert len({each.image for each in placed}) == 4
    errors = np.array([np.hypot(*(each.points - truth[each.image.name]).T) for each in placed])
    assert (errors < 10).mean() > 0.5, errors
