"""Pictures of every depth and layout, as cameras and microscopes save them."""

from itertools import product

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from ugm import read_image
from ugm.io.images import as_image, frame_count, image_size, read_frames, stored

GREY = np.linspace(0, 255, 6 * 8).round().reshape(6, 8)
COLOUR = np.dstack([GREY, GREY[::-1], GREY // 2])


def deep(pixels, bits=12):
    return (pixels * (2**bits - 1) / 255).round().astype(np.uint16)


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        *((deep(GREY, bits), {}, GREY) for bits in (8, 10, 12, 14, 16)),
        (deep(GREY), {"byteorder": ">", "compression": "zlib"}, GREY),
        (deep(255 - GREY), {"photometric": "miniswhite"}, GREY),
        (np.stack([deep(GREY), 0 * deep(GREY)]), {"photometric": "minisblack"}, GREY),
        (deep(COLOUR), {}, COLOUR),
        (
            deep(COLOUR).transpose(2, 0, 1),
            {"photometric": "rgb", "planarconfig": "separate"},
            COLOUR,
        ),
        (np.dstack([deep(COLOUR), np.full((6, 8), 65535, np.uint16)]), {}, COLOUR),
        (GREY / 255, {}, GREY),
        (
            np.where(GREY == 0, np.nan, 20 * GREY).clip(0, None).astype("f4"),
            {},
            (GREY - 5).clip(0) * 1.02,
        ),
        ((10 * GREY - 1000).astype(np.int16), {}, GREY),
        (np.rot90(deep(GREY)), {"extratags": [(274, "H", 1, 6)]}, GREY),
        (np.rot90(GREY).astype(np.uint8), {"extratags": [(274, "H", 1, 6)]}, GREY),
    ],
)
def test_tiff(tmp_path, data, options, expected):
    tifffile.imwrite(path := tmp_path / "a.tif", data, **options)
    expected = np.broadcast_to(np.atleast_3d(expected), (6, 8, 3))
    np.testing.assert_allclose(np.asarray(read_image(path)), expected, atol=0.51)
    assert image_size(path) == (8, 6)


@pytest.mark.parametrize(
    ("name", "options"), [("a.tif", {"compression": "tiff_lzw"}), ("a.png", {})]
)
def test_twelve_bits_as_pillow_saves_them(tmp_path, name, options):
    Image.fromarray(deep(GREY)).save(tmp_path / name, **options)
    assert (np.asarray(read_image(tmp_path / name))[..., 0] == GREY).all()


@pytest.mark.parametrize("pixels", [COLOUR, np.dstack([COLOUR, GREY]), np.dstack([GREY, GREY])])
def test_deep_colour_in_a_png_keeps_its_shades(tmp_path, pixels):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(deep(pixels, 10)))
    expected = COLOUR if pixels.shape[2] > 2 else GREY[..., None]
    assert (np.asarray(read_image(tmp_path / "a.png")) == expected).all()


INKS = np.dstack([255 - COLOUR, 0 * GREY])
KINDS = [  # the samples, the tags, and what they show
    (GREY[..., None], {"photometric": "minisblack"}, GREY),
    (255 - GREY[..., None], {"photometric": "miniswhite"}, GREY),
    (np.dstack([GREY, 0 * GREY]), {"photometric": "minisblack", "extrasamples": [2]}, GREY),
    (COLOUR, {"photometric": "minisblack"}, COLOUR),
    (COLOUR, {"photometric": "rgb"}, COLOUR),
    (np.dstack([COLOUR, GREY]), {"photometric": "rgb", "extrasamples": [2]}, COLOUR),
    (INKS, {"photometric": "separated"}, COLOUR),
    (INKS // 9, {"photometric": "separated"}, 255 - INKS[..., :3] // 9),
    (np.dstack([0 * COLOUR, 255 - GREY]), {"photometric": "separated"}, GREY),
    (np.dstack([INKS, GREY]), {"photometric": "separated", "extrasamples": [2]}, COLOUR),
]


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize(("dtype", "unit"), [("u1", 1), ("u2", 257), ("f4", 1 / 255)])
def test_every_colour_space_in_every_layout(tmp_path, byteorder, dtype, unit):
    layouts = [{}, {"compression": "lzw"}, {"bigtiff": True, "tile": (16, 16)}]
    for (samples, tags, shown), layout, apart in product(KINDS, layouts, [False, True]):
        data = (samples * unit).astype(dtype)
        if data.shape[2] == 1:
            data = data[..., 0]
        else:
            data = np.moveaxis(data, 2, 0) if apart else data
            tags = tags | {"planarconfig": "separate" if apart else "contig"}
        tifffile.imwrite(path := tmp_path / "a.tif", data, byteorder=byteorder, **tags, **layout)
        assert (np.asarray(read_image(path)) == np.atleast_3d(shown)).all(), (tags, layout)


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGB", "RGBA", "CMYK", "YCbCr", "LAB"])
def test_eight_bits_are_what_pillow_shows(tmp_path, mode):
    image = Image.fromarray(COLOUR.astype("u1")).convert(mode)
    special = {"1": ["group4"], "L": ["jpeg"], "RGB": ["jpeg"], "YCbCr": ["jpeg"]}.get(mode, [])
    for compression, orientation in product(["tiff_lzw", *special], [1, 3, 6]):
        image.save(path := tmp_path / "a.tif", compression=compression, tiffinfo={274: orientation})
        with path.open("rb") as stream:
            expected = as_image(Image.open(stream))
        assert (image_size(path), read_image(path).tobytes()) == (expected.size, expected.tobytes())


def test_other_depths_and_palettes(tmp_path):
    palette = np.zeros((3, 65536), "u2")
    palette[:, 300:348] = COLOUR.reshape(-1, 3).T * 257
    indices, half = np.arange(300, 348, dtype="u2").reshape(6, 8), np.full((6, 8), 128)
    for data, tags, shown in [
        (indices, {"photometric": "palette", "colormap": palette}, COLOUR),
        ((GREY // 17).astype("u1"), {"bitspersample": 4}, GREY // 17 * 17),
        (deep(GREY // 8), {"bitspersample": 12}, GREY // 8),  # dark, and said to be
        ((GREY - 128).astype("i1"), {}, GREY),
        ((128 * GREY).astype("i2"), {}, GREY),
        (1e-6 * GREY, {}, GREY),
        (65535 - deep(GREY), {"photometric": "miniswhite"}, GREY),
        (256 * (GREY // 3).astype("u2"), {"photometric": "miniswhite"}, 255 - GREY // 3),
        (np.dstack([COLOUR // 2, half]).astype("u1"), {"extrasamples": [1]}, COLOUR),
    ]:
        try:
            tifffile.imwrite(path := tmp_path / "a.tif", data, **tags)
        except NotImplementedError:  # an older imagecodecs reads odd depths, but cannot write them
            assert "bitspersample" in tags
            continue
        assert abs(np.asarray(read_image(path)) - np.atleast_3d(shown)).max() <= 2, tags


def test_what_cannot_be_shown_is_refused_at_loading(tmp_path):
    for data, tags, cause in [
        (deep(COLOUR), {"photometric": "cielab"}, "CIELAB of 16 bits"),
        (deep(GREY), {"photometric": "cfa"}, "CFA"),
        (deep(INKS), {"photometric": "separated", "extratags": [(332, "H", 1, 2)]}, "not those"),
        (np.zeros((6, 8, 7), "u1"), {"photometric": 1, "planarconfig": 1}, "7 channels"),
        (GREY.astype("c8"), {}, "complex64"),
    ]:
        tifffile.imwrite(path := tmp_path / "a.tif", data, **tags)
        for read in image_size, read_image:
            with pytest.raises(ValueError, match=cause):
                read(path)


def test_a_size_is_refused_before_it_is_decoded(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", GREY.astype("u1"))
    with tifffile.TiffFile(path, mode="r+") as file:
        for side in "ImageWidth", "ImageLength", "RowsPerStrip":
            file.pages.first.tags[side].overwrite(14336)
    with pytest.raises(ValueError, match="205520896 pixels; the limit"):
        image_size(path)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_points_turn_with_their_picture(tmp_path, orientation):
    tags = [(274, "H", 1, orientation)]
    tifffile.imwrite(path := tmp_path / "a.tif", GREY.astype("u1"), extratags=tags)
    point = np.array([[2.5, 1.5]])
    upright = stored(path).upright(point)
    assert read_image(path).getpixel(tuple(upright[0].astype(int)))[0] == GREY[1, 2]
    assert (stored(path).unturned(upright) == point).all()


def test_only_its_tag_turns_a_tiff(tmp_path):
    xmp = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'
    for mode, compression in ("RGB", None), ("1", "group4"):
        path = tmp_path / "a.tif"
        Image.new(mode, (8, 6)).save(path, compression=compression, tiffinfo={700: xmp})
        assert read_image(path).size == image_size(path) == (8, 6)


def test_frames_are_counted_and_previews_are_not(tmp_path):
    pages, path = np.arange(5, dtype="u2").repeat(48).reshape(5, 6, 8), tmp_path / "a.tif"
    for tags in {}, {"imagej": True}, {"ome": True}, {"metadata": None}:
        tifffile.imwrite(path, pages, **tags)
        assert [np.max(frame) for frame in read_frames(path)] == [0, 1, 2, 3, 4]
    with tifffile.TiffFile(path) as file:
        end = file.pages[3].offset
    path.write_bytes(path.read_bytes()[:end])
    with pytest.raises(ValueError, match="cut short"):
        frame_count(path)
    for tags in {"imagej": True, "truncate": True}, {"volumetric": True, "tile": (16, 16)}:
        tifffile.imwrite(path, pages, **tags)
        with pytest.raises(ValueError, match="stack of 5 frames"):
            frame_count(path)
    with tifffile.TiffWriter(path) as file:
        file.write(pages[0, :3, :4], subfiletype=1)
        file.write(pages[0])
        file.write(pages[0, :3, :4])
    assert (frame_count(path), read_image(path).size) == (1, (8, 6))
    first, second = (Image.new("RGB", (8, 6), colour) for colour in ("red", "blue"))
    for name, count in ("a.gif", 2), ("a.png", 2), ("a.webp", 2), ("a.mpo", 1):
        first.save(tmp_path / name, save_all=True, append_images=[second])
        reds = [np.asarray(frame)[0, 0, 0] > 200 for frame in read_frames(tmp_path / name)]
        assert reds == [True, False][:count]


def shown(tmp_path, frame):
    tifffile.imwrite(tmp_path / "a.tif", frame)
    return np.asarray(read_image(tmp_path / "a.tif"))[..., 0].astype(int)


@pytest.mark.parametrize(
    ("dtype", "top", "glint"),
    [("u2", 900, 4095), ("u2", 4000, 65535), ("u4", 4000, 1e6), ("f4", 1, 9), ("f4", 5e3, 9e4)],
)
def test_a_glint_does_not_change_the_brightness(tmp_path, dtype, top, glint):
    frame = np.random.default_rng(0).uniform(0, top, (240, 320))
    plain, distances = shown(tmp_path, frame.astype(dtype)), np.hypot(*np.ogrid[:240, :320])
    for spot in distances < 6, distances < 70, np.exp(-((distances / 6) ** 2)):
        lit = shown(tmp_path, np.maximum(frame, glint * spot).astype(dtype))
        assert lit[0, 0] == 255
        assert lit[80:].mean() == pytest.approx(plain[80:].mean(), rel=0.02)


def test_a_glint_with_a_halo_on_a_pale_specimen(tmp_path):
    frame = np.random.default_rng(0).normal(3200, 30, (240, 320))
    frame[::20] = 2200
    glint = 3e5 * np.exp(-((np.hypot(*np.ogrid[:240, :320]) / 16) ** 2))
    lit = shown(tmp_path, glint.clip(frame, 65535).astype("u2"))
    assert (lit == shown(tmp_path, frame.astype("u2")))[80:].all()


def test_brightness_follows_the_light_without_a_jump():
    frame = np.random.default_rng(0).random((40, 40))
    means = [np.mean(as_image((frame * top).astype("u2"))) for top in np.geomspace(200, 65e3, 300)]
    assert abs(np.diff(np.log(means))).max() < 0.04


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_a_small_subject_on_a_dark_field_keeps_its_shades(tmp_path, dtype):
    frame = np.random.default_rng(0).normal(400, 10, (240, 320))
    frame[:6, :8] = 1000 + 12 * GREY
    pixels = shown(tmp_path, frame.astype(dtype))
    assert len(np.unique(pixels[:6, :8])) >= 36  # the brightest few count as hot pixels
    assert pixels[6:].max() < 40


def test_a_hot_pixel_does_not_darken_the_rest():
    pixels = np.full((200, 200), 4095, np.uint16)
    pixels[0, 0] = 65535
    assert np.min(as_image(pixels)) == 255


def test_a_damaged_tiff_is_named(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", deep(COLOUR))
    path.write_bytes(path.read_bytes()[:-40])
    for read in image_size, read_image:
        with pytest.raises(ValueError, match=r"cannot read the image .*a\.tif"):
            read(path)
