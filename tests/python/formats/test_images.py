"""Pictures, against Pillow and against TIFF files that are put together here."""

import io
import itertools
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps
from support import HILLSHADE, TERRAIN, assert_same, run_command, run_python, shade_terrain

import vast


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noise(*shape, dtype="uint8"):
    values = np.random.default_rng(0).integers(0, 1 << 16, shape)
    return (values / 7 - 99 if np.dtype(dtype).kind in "fc" else values).astype(dtype)


def load(data, **options):
    with open("picture", "wb") as file:  # noqa: PTH123
        file.write(data)
    return vast.load_image("picture", **options)


def encode(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def make_png(width, height, bits, colour_type, rows=b"", interlace=0):
    chunks = {
        b"IHDR": struct.pack(">IIBBxxB", width, height, bits, colour_type, interlace),
        b"IDAT": zlib.compress(rows),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


def make_tiff(pieces, tags, order="<"):
    """Each tag is a list of 32-bit numbers, or text. A piece that is empty is left out."""
    starts = itertools.accumulate(map(len, pieces), initial=8)
    places = [start if piece else 0 for start, piece in zip(starts, pieces, strict=False)]
    where = (324, 325) if 322 in tags else (273, 279)
    tags = {262: [1], **tags, where[0]: places, where[1]: list(map(len, pieces))}
    data, entries = b"".join(pieces), b""
    for tag, values in sorted(tags.items()):
        is_text = isinstance(values, bytes)
        packed = values if is_text else struct.pack(f"{order}{len(values)}I", *values)
        if len(packed) > 4:
            data, packed = data + packed, struct.pack(order + "I", 8 + len(data))
        entries += struct.pack(order + "HHI", tag, 2 if is_text else 4, len(values)) + packed
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(data))
    return header + data + struct.pack(order + "H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("mode", ["1", "L", "LA", "RGB", "RGBA", "P"])
def test_each_mode_loads_as_pillow_expands_it(kind, mode):
    image = Image.fromarray(noise(5, 11, 4)).convert("RGB" if mode == "P" else "RGBA").convert(mode)
    expected = image.convert({"1": "L", "P": "RGB"}.get(mode, mode))
    assert_same(load(encode(image, kind)), np.asarray(expected))


def test_a_transparent_palette_gives_alpha():
    data = encode(Image.fromarray(noise(4, 4, 3)).quantize(4), "PNG", transparency=1, bits=2)
    assert_same(load(data), np.asarray(Image.open(io.BytesIO(data)).convert("RGBA")))


def test_a_png_of_16_bits_keeps_its_values_and_may_be_interlaced():
    pixels = noise(2, 2, 4, dtype="uint16")
    passes = [pixels[0, 0], pixels[0, 1], pixels[1]]
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in passes)
    assert_same(load(make_png(2, 2, 16, 6, rows, interlace=1)), pixels)


@pytest.mark.parametrize("orientation", range(1, 10))
@pytest.mark.parametrize(("kind", "mode"), [("JPEG", "RGB"), ("JPEG", "L"), ("TIFF", "RGBA")])
def test_a_picture_is_turned_upright(orientation, kind, mode):
    exif = Image.Exif()
    exif[0x0112] = orientation
    exif.endian = "<>"[orientation % 2]
    image = Image.fromarray(noise(9, 20, 3)).convert(mode)
    stored = Image.open(io.BytesIO(encode(image, kind))).copy()
    stored.getexif()[0x0112] = orientation
    actual = load(encode(image, kind, exif=exif))
    assert actual.is_contiguous()
    assert_same(actual, np.asarray(ImageOps.exif_transpose(stored)))


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "CMYK", {}),
        ("TIFF", "CMYK", {}),
        ("TIFF", "YCbCr", {"compression": "jpeg"}),
        ("TIFF", "RGB", {"compression": "tiff_lzw"}),
    ],
)
def test_other_encodings_give_rgb(kind, mode, options):
    data = encode(Image.fromarray(noise(16, 24, 3)).convert(mode), kind, **options)
    expected = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
    assert np.abs(np.asarray(load(data)).astype(int) - expected).max() <= 1


@pytest.mark.parametrize("code", ["<u2", ">i2", ">f4", "<f8", ">f2", "<u8", ">c8"])
@pytest.mark.parametrize("has_planes", [False, True])
def test_compressed_tiles_overhang_the_picture(code, has_planes):
    whole = noise(32, 48, 2, dtype=code)
    planes = np.moveaxis(whole, 2, 0) if has_planes else [whole]
    tiles = [
        zlib.compress(plane[y : y + 16, x : x + 16].tobytes())
        for plane, y, x in itertools.product(planes, (0, 16), (0, 16, 32))
    ]
    sample_format = {"u": 1, "i": 2, "f": 3, "c": 6}[code[1]]
    tags = {256: 35, 257: 19, 258: 8 * whole.itemsize, 259: 8, 277: 2, 284: 1 + has_planes}
    tags |= {322: 16, 323: 16, 339: sample_format}
    actual = load(make_tiff(tiles, {tag: [x] for tag, x in tags.items()}, code[0]))
    assert_same(actual, whole[:19, :35].astype(code[1:].replace("f2", "f4")))


@pytest.mark.parametrize(
    ("strips", "tags", "expected"),
    [
        ([b"\x12\x3f\xfe", b"\0\x10\x02"], {258: [12]}, np.uint16([[0x123, 0xFFE], [1, 2]])),
        ([b"\x0f", b"\x12"], {258: [4], 262: [0]}, np.uint8([[255, 0], [238, 221]])),
        ([b"", b"\1\0\2\0"], {258: [16], 339: [2], 42113: b"-99\0"}, np.int16([[-99] * 2, [1, 2]])),
    ],
    ids=["12 bits", "white is zero", "sparse"],
)
def test_rare_samples(strips, tags, expected):
    assert_same(load(make_tiff(strips, {256: [2], 257: [2], 278: [1], **tags})), expected)


def test_a_stack_has_an_axis_for_its_pages():
    pages = noise(3, 4, 5, dtype="uint16")
    first, *others = map(Image.fromarray, pages)
    data = encode(first, "TIFF", save_all=True, append_images=others)
    assert_same(load(data), pages[0])
    assert_same(load(data, stack=True), pages)
    assert_same(load(encode(first, "PNG"), stack=True), pages[:1])
    with pytest.raises(ValueError, match="page 2 differs"):
        load(encode(first, "TIFF", save_all=True, append_images=[first.resize((2, 2))]), stack=True)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_a_file_that_is_cut_anywhere_is_an_error(kind, capfd):
    data = encode(Image.fromarray(noise(20, 20, 3)), kind)
    for length in [*range(2, len(data), 37), len(data) - 1]:
        with pytest.raises(ValueError, match=f"picture: the {kind} is truncated"):
            load(data[:length])
    assert capfd.readouterr().err == ""


def claim_jpeg_size():
    data = encode(Image.new("RGB", (8, 8)), "JPEG")
    return data.replace(b"\x08\0\x08\0\x08\x03", b"\x08\xff\0\xff\0\x03")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (make_png(1_000_001, 1, 8, 0), "limits are 1000000 pixels a side"),
        (make_png(30_000, 30_000, 8, 6), "too large"),
        (claim_jpeg_size(), "too large"),
        (make_tiff([b"0"], {256: [2**31], 257: [2], 258: [8], 259: [8]}), "too large"),
        (make_tiff([b"0"], {256: [1], 257: [1], 258: [8], 322: [2**15], 323: [2**15]}), "tiles"),
        (make_tiff([b"000"], {256: [1], 257: [1], 258: [24]}), "24 bits"),
        (make_png(1, 1, 8, 0, b"\0\0").replace(b"IDATx", b"IDATy"), "PNG is damaged"),
        (b"", "not a PNG, JPEG or TIFF"),
        (b"GIF89a", "not a PNG, JPEG or TIFF"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_bad_file_is_refused_before_memory_is_taken(data, message, device):
    device.set_memory_limit(1 << 20)
    with pytest.raises(ValueError, match=message):
        load(data)


@pytest.mark.parametrize(
    ("name", "dtype"), [("a.png", "uint8"), ("a.PNG", "uint16"), ("a.tif", "float32")]
)
def test_pillow_reads_what_is_saved(name, dtype):
    pixels = noise(300, 250, dtype=dtype)
    vast.save_image(name, vast.asarray(pixels).T)
    with Image.open(name) as image:
        assert_same(np.asarray(image), pixels.T)


@pytest.mark.parametrize(
    ("name", "dtype", "n_channels"),
    [
        *(("a.png", "uint16", n) for n in (2, 3, 4)),
        *(("a.tiff", "float64", n) for n in (2, 3, 4, 7)),
        *(("a.tif", dtype, 3) for dtype in ("int8", "int64", "complex128")),
    ],
)
def test_channels_come_back_exactly(name, dtype, n_channels):
    pixels = noise(3, 5, n_channels, dtype=dtype)
    vast.save_image(name, pixels)
    assert_same(vast.load_image(name), pixels)


def test_floats_become_levels():
    vast.save_image("a.png", [[0, 0.2, 1.0]], bits=16)
    assert_same(vast.load_image("a.png"), np.uint16([[0, 13107, 65535]]))
    vast.save_image("a.tif", [[0, 12, 30.0]], range=(10, 20))
    assert_same(vast.load_image("a.tif"), np.uint8([[0, 51, 255]]))
    pixels = noise(200, 200, 3) / 255
    vast.save_image("a.jpg", pixels)
    with Image.open("a.jpg") as image:
        assert np.abs(np.asarray(image) / 255 - pixels).mean() < 0.03


@pytest.mark.parametrize(
    ("name", "shape", "options", "message"),
    [
        ("a.gif", (1, 1), {}, "does not end in .png"),
        ("a.jpg", (1, 1, 4), {}, "no alpha"),
        ("a.jpg", (1, 1), {"bits": 16}, "8 bits"),
        ("a.jpg", (1, 70_000), {}, "65500 pixels"),
        ("a.png", (1, 1, 5), {}, "1 to 4 channels"),
        ("a.png", (1, 1), {"bits": 12}, "8 or 16"),
        ("a.tif", (0, 1), {}, "empty"),
        ("a.tif", (1,), {}, "shape"),
    ],
)
def test_a_refused_save_keeps_the_old_file(name, shape, options, message, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        vast.save_image(name, np.zeros(shape, "uint8"), **options)
    assert (tmp_path / name).read_text() == "old"


def test_no_codec_displaces_the_copy_in_another_package():
    """PyGObject loads Vast into the global scope, and rasterio crashes on another libtiff there."""
    program = """
        import ctypes
        for name in ("a.tif", "a.jpg"):
            vast.save_image(name, np.zeros((1, 1)))
        print([hasattr(ctypes.CDLL(None), x) for x in ("TIFFOpen", "jpeg_read_header")])
    """
    assert run_python(program, VAST_DEVICE="cpu") == "[False, False]"


def test_the_command_shades_an_elevation_model():
    with np.load(TERRAIN) as terrain:
        Image.fromarray(terrain["elevation"].astype("f")).save("in.tif", compression="tiff_lzw")
    files = ["--in=elevation=in.tif", "--out=shade=a.tif"]
    assert run_command("vast", "run", HILLSHADE, *files).stderr == ""
    with Image.open("a.tif") as image:
        assert_same(np.asarray(image), shade_terrain(), atol=1e-6)
