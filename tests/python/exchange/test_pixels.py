"""Rows of pixels with a stride, as toolkits hold them."""

import gc

import numpy as np
import pytest
from gi.repository import GLib, Vast
from support import SHARES_MEMORY, assert_same

import vast


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_padding_is_skipped_and_the_last_row_needs_none(dtype):
    padded = np.arange(4 * 16).astype(dtype).reshape(4, 16)
    data = GLib.Bytes.new(padded.ravel()[:-1].tobytes())
    x = vast.Array.new_for_pixels(None, data, getattr(vast, dtype), 4, 5, 3, padded.strides[0])
    address = Vast.mapping_get_address(data)
    del data
    gc.collect()

    assert x.device is vast.Device.get_default()
    assert_same(x + 1, padded[:, :15].reshape(4, 5, 3) + 1)
    assert (np.asarray(x).ctypes.data == address) == SHARES_MEMORY
    with pytest.raises(ValueError, match="read-only"):
        x[0] = 1


@pytest.mark.parametrize(
    ("dtype", "height", "width", "stride", "message"),
    [
        ("uint8", 2, 3, 8, "more than the stride of 8"),
        ("uint8", 3, 3, 12, "too few for 3 rows"),
        ("uint8", 2, 1, 2**64 - 1, "too few"),
        ("uint8", 1, 2**31 - 1, 0, "too few"),
        ("uint8", 0, 3, 0, "empty"),
        ("uint8", -1, 3, 0, "negative"),
        ("uint16", 2, 1, 7, "multiple of the item size"),
    ],
)
def test_rows_that_do_not_fit_are_refused(dtype, height, width, stride, message):
    data = GLib.Bytes.new(bytes(32))
    with pytest.raises(ValueError, match=message):
        vast.Array.new_for_pixels(None, data, getattr(vast, dtype), height, width, 3, stride)


@pytest.mark.parametrize(
    ("index", "can_share"),
    [
        (np.s_[:], True),
        (np.s_[1::2, 1:4], True),
        (np.s_[2:3], True),
        (np.s_[::-1], False),
        (np.s_[..., :3], False),
        (np.s_[..., 0], False),
    ],
)
def test_any_view_gives_its_rows(index, can_share):
    pixels = np.arange(6 * 5 * 4, dtype="uint16").reshape(6, 5, 4)
    x, expected = (vast.asarray(pixels) + 1)[index], (pixels + 1)[index]
    data, stride = x.to_pixels()
    is_shared = Vast.mapping_get_address(data) == np.asarray(x).ctypes.data
    del x
    gc.collect()

    size = expected[0].nbytes
    rows = [data.get_data()[i * stride :][:size] for i in range(len(expected))]
    assert b"".join(rows) == expected.tobytes()
    assert data.get_size() == (len(expected) - 1) * stride + size
    assert is_shared == (can_share and SHARES_MEMORY)


def test_the_next_run_leaves_a_shown_picture_alone():
    graph = vast.record(lambda x: {"y": x + 1}, x=("uint8", (200, 200)))
    executor = vast.GraphExecutor.new(graph, None)
    frames = []
    for level in range(3):
        executor.set_input("x", vast.full((200, 200), level, dtype="uint8"))
        executor.run(None)
        frames.append(executor.get_output("y").to_pixels()[0])
    assert [set(frame.get_data()) for frame in frames] == [{1}, {2}, {3}]


@pytest.mark.parametrize("shape", [(3,), (0, 3), (1, 1, 1, 1)])
def test_other_shapes_are_no_pixels(shape):
    with pytest.raises(ValueError, match="height, width"):
        vast.zeros(shape).to_pixels()
