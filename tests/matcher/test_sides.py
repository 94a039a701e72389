"""Mirror pairs from keypoints' names."""

import pytest

from ugm.data.sides import mirror_of


@pytest.mark.parametrize(
    "pair",
    """leftear/rightear earleft/earright LeftEar/rightear LEFTEAR/RIGHTEAR LEar/REar Lear/Rear
    earL/earR ear_l/ear_r L.ear/R.ear forelegL1/forelegR1 forelegl1/forelegr1 LF_paw/RF_paw
    pawHL/pawHR lt_hip/rt_hip frontleftpaw/frontrightpaw rear_left/rear_right Ohr_links/Ohr_rechts
    aile_gauche/aile_droite 左耳/右耳 left_eye_right_corner/right_eye_left_corner""".split(),  # noqa: SIM905
)
def test_pairs(pair):
    assert mirror_of(["cleft", *pair.split("/"), "upright", "rear end", "tail"]) == (
        0,
        2,
        1,
        3,
        4,
        5,
    )


@pytest.mark.parametrize(
    "names", ["beak tail", "leftear rightear leftpaw", "LF RF LH", "L1 L2 L3", "earL earR earR", ""]
)
def test_no_mirror(names):
    assert mirror_of(names.split()) is None
