"""Reading videos, and writing their tracks."""

import csv
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import ugm
from ugm import locate
from ugm.cli.films import Films, files_in
from ugm.data import Landmarks, load_dataset, read_landmarks, write_landmarks
from ugm.io.videos import frames_of, length_of


def film(path, frames, codec="mpeg4", pixels="yuv420p", given="rgb24", turn=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=25)
        stream.height, stream.width, stream.pix_fmt = *np.shape(frames[0])[:2], pixels
        if turn:
            stream.set_display_rotation(turn)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(frame), given)))
        container.mux(stream.encode())
    return path


def ramp(count=12):
    return [np.full((32, 48, 3), 20 * k, np.uint8) for k in range(count)]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "h264"), ("a b.AVI", "mpeg4"), ("é.mkv", "ffv1")],
)
def test_frames_come_in_order(tmp_path, name, codec):
    path = film(tmp_path / name, ramp(), codec)
    assert [np.mean(f) for f in frames_of(path)] == pytest.approx(range(0, 240, 20), abs=8)
    assert [np.mean(f) for f in frames_of(path, 3, 4)] == pytest.approx([60, 140, 220], abs=8)
    assert length_of(path) == 12


@pytest.mark.skipif(
    not hasattr(av.VideoStream, "set_display_rotation"), reason="this PyAV cannot write one"
)
def test_a_phones_video_is_upright(tmp_path):
    frames = ramp(2)
    frames[0][:16, :16] = 255
    first = np.asarray(next(frames_of(film(tmp_path / "a.mov", frames, turn=-90))))
    assert first.shape == (48, 32, 3)
    assert first[:14, -14:].min() > 200


def test_a_cameras_twelve_bits_are_not_black(tmp_path):
    counts = np.random.default_rng(0).integers(0, 4096, (2, 32, 48), np.uint16)
    path = film(tmp_path / "a.mkv", counts, "ffv1", "gray16le", "gray16le")
    assert np.mean(next(frames_of(path))) == pytest.approx(128, abs=5)


def test_damaged_videos_are_named(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (40, 32, 48, 3), np.uint8)
    path = film(tmp_path / "a.mkv", noise)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.warns(UserWarning, match=r"a.mkv ends after \d+ of about 40 frames"):
        assert 0 < len(list(frames_of(path))) < 40
    for content in b"", b"<html>":
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"cannot read the video .*a\.mkv"):
            list(frames_of(path))


def test_numbered_pictures_come_in_their_natural_order(tmp_path):
    names = ["day2/f1.png", "day2/F2.png", "day2/f10.png", "day10/f9.png", "day10/f11.png"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("L", (4, 4)).save(tmp_path / name)
    paths = [tmp_path / name for name in names]
    assert files_in([tmp_path], None) == paths
    assert [(f.path, f.film) for f in Films(sorted(paths), sequences=True, every=2)] == [
        (paths[k], paths[k].parent) for k in (0, 2, 3)
    ]


@pytest.fixture
def tracks(tmp_path):
    """Two animals in frames 0 and 3, and the second alone in frame 2."""
    video, places = film(tmp_path / "a.mp4", ramp(4)), [(0, 1), (0, 2), (2, 2), (3, 1), (3, 2)]
    fly = Landmarks(video, np.array([[1, 2], [np.nan] * 2]), ["head", "tail"], np.array([0.9, 0.1]))
    return [
        replace(fly, points=fly.points * k + t, frame=t, individual=f"fly{k}") for t, k in places
    ]


def expected(tracks):
    table = np.full((4, 2, 2, 2), np.nan)
    for each in tracks:
        table[each.frame, int(each.individual[-1]) - 1] = each.points
    return table


def test_sleap_io_opens_the_tracks(tracks, tmp_path):
    sleap_io = pytest.importorskip("sleap_io")
    write_landmarks(tmp_path / "a.slp", tracks)
    labels = sleap_io.load_slp(str(tmp_path / "a.slp"), open_videos=False)
    assert [track.name for track in labels.tracks] == ["fly1", "fly2"]
    assert labels.skeleton.node_names == ["head", "tail"]
    np.testing.assert_allclose(labels.numpy(), expected(tracks))
    assert Path(labels.video.filename) == tracks[0].image
    pictures = [replace(each, image=tmp_path / f"{each.frame}.png", frame=None) for each in tracks]
    for each in pictures:
        Image.new("L", (8, 8), int(each.image.stem)).save(each.image)
    write_landmarks(tmp_path / "b.slp", pictures)
    frames = sleap_io.load_slp(str(tmp_path / "b.slp")).labeled_frames
    assert [(frame.image.max(), len(frame)) for frame in frames] == [(0, 2), (2, 1), (3, 2)]


@pytest.mark.parametrize("software", ["SLEAP", "DeepLabCut"])
def test_movement_opens_the_tracks(tracks, tmp_path, software):
    load_poses = pytest.importorskip("movement.io.load_poses")
    if software == "SLEAP":
        write_landmarks(path := tmp_path / "a.slp", tracks)
        poses = load_poses.from_sleap_file(path)
    else:
        write_landmarks(path := tmp_path / "a.csv", tracks, "dlc")
        poses = load_poses.from_dlc_file(path)
    np.testing.assert_allclose(poses.position.values.transpose(0, 3, 2, 1), expected(tracks))


def test_deeplabcuts_table_has_a_row_for_every_frame(tracks, tmp_path):
    write_landmarks(path := tmp_path / "a.csv", tracks, "dlc")
    rows = list(csv.reader(path.read_text().splitlines()))
    assert rows[1] == ["individuals", *["fly1"] * 6, *["fly2"] * 6]
    assert [row[0] for row in rows[4:]] == ["0", "1", "2", "3"]
    values = np.array([[cell or "nan" for cell in row[1:]] for row in rows[4:]], float)
    np.testing.assert_allclose(values.reshape(4, 2, 2, 3)[..., :2], expected(tracks))
    with pytest.raises(ValueError, match="holds one video"):
        write_landmarks(path, [*tracks, replace(tracks[0], image=tmp_path / "b.mp4")], "dlc")


def test_the_plain_table_keeps_tracks_beside_lone_pictures(tracks, tmp_path):
    lone = replace(tracks[0], image=tmp_path / "b.png", frame=None, individual="")
    write_landmarks(path := tmp_path / "a.csv", [*tracks, lone])
    places = [(each.frame, each.individual) for each in read_landmarks(path)]
    assert places == [*((each.frame, each.individual) for each in tracks), (0, "")]


def test_two_objects_are_followed_through_a_video(run, matcher, tmp_path, capsys):
    house = next(s for s in load_dataset("toy").test if s.category == "house")
    picture = ugm.read_image(house.image)
    (width, height), frames = picture.size, []
    for t in range(4):
        frames.append(Image.new("RGB", (2 * width + 16, height), picture.getpixel((0, 0))))
        frames[-1].paste(picture, (2 * t, 0))
        frames[-1].paste(picture, (width + 16 - 2 * t, 0))
    path = film(tmp_path / "a.mkv", frames, "ffv1", "bgr0")
    options = ["--class", "house", "--objects", "2", "--plot", str(tmp_path / "sheet.png")]
    locate.main([str(run), str(path), *options, "--out", str(tmp_path / "a.csv")])
    assert (
        "Found 8 objects in 4 frames. Frames without any: 0. Tracks: 2." in capsys.readouterr().err
    )
    written = read_landmarks(tmp_path / "a.csv")
    for name in "individual1", "individual2":
        own = [each for each in written if each.individual == name]
        shifts = [np.nanmedian((each.points[house.ids] - house.points)[:, 0]) for each in own]
        assert shifts in [
            pytest.approx(x, abs=2) for x in ([0, 2, 4, 6], width + 16 - np.r_[0:8:2])
        ]
    found = [each for frame in matcher.track(path, category="house", objects=2) for each in frame]
    assert [(o.frame, o.individual) for o in found] == [(o.frame, o.individual) for o in written]
