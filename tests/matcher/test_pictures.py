"""Pictures of more than eight bits, as cameras and microscopes save them."""

import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from ugm import read_image
from ugm.io.images import as_image, image_size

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


def test_deep_colour_that_pillow_cuts_is_bright_and_reported(tmp_path):
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in deep(COLOUR))
    chunks = (
        b"IHDR" + struct.pack(">2I5B", 8, 6, 16, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    )
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    with pytest.warns(UserWarning, match="loses its finer shades"):
        np.testing.assert_allclose(np.asarray(read_image(tmp_path / "a.png")), COLOUR, atol=16)


def test_a_hot_pixel_does_not_darken_the_rest():
    pixels = np.full((200, 200), 4095, np.uint16)
    pixels[0, 0] = 65535
    assert np.min(as_image(pixels)) == 255


def test_a_damaged_tiff_is_named(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", deep(COLOUR))
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ValueError, match=r"cannot read the image .*a\.tif"):
        read_image(path)
