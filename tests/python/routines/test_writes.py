import numpy as np
import pytest
from support import assert_matches_numpy, assert_same

import vast


def test_a_reversed_view_is_updated_in_place(mode):
    def update(x, b):
        b[::-1] += 2 * x[::-1]

    b = vast.zeros(6)
    mode(update)(vast.arange(6.0), b)
    assert b.tolist() == [0, 2, 4, 6, 8, 10]


def test_adding_its_own_transpose_reads_it_first(mode):
    def symmetrize(x):
        x += x.T
        return vast.sum(x)

    assert int(mode(symmetrize)(vast.reshape(vast.arange(10000), (100, 100)))) == 99990000


def test_a_later_write_leaves_an_earlier_result_alone(mode):
    def compute(x):
        y = x + 10
        x[:1] = 9
        return y

    x = vast.asarray([1, 2])
    assert mode(compute)(x).tolist() == [11, 12]
    assert x.tolist() == [9, 2]


def test_overlapping_shifts_read_first(mode):
    def shift(xp, x):
        x[1:] = x[:-1]
        x[:-2] += x[2:]
        x[...] = x[::-1]
        return {}

    assert_matches_numpy(shift, np.arange(100_000, dtype=np.int32), mode=mode)


def test_overlap_between_arguments_is_seen_at_each_call(mode):
    @mode
    def copy_doubled(target, source):
        target[...] = 2 * source

    for target, source in [np.s_[:40, 50:90], np.s_[1:41, :40], np.s_[:40, :40], np.s_[:40, 1:41]]:
        host = np.arange(100, dtype=np.int32)
        x = vast.asarray(host)
        copy_doubled(x[target], x[source])
        host[target] = 2 * host[source]
        assert_same(x, host)


def test_views_of_a_temporary_see_its_writes(mode):
    def compute(xp, x):
        t = x + 1
        row, before = t[0], t * 2
        t += 5
        t[:, 0] = 0
        return {"row": row, "before": before, "t": t}

    assert_matches_numpy(compute, np.ones((3, 4), np.int32), mode=mode)


def test_assignment_converts_and_broadcasts():
    def assign(xp, x, y):
        x[0] = 2.9
        x[1:] = y[None, None]
        x[2, ::2] = [7, 8]
        return {}

    assert_matches_numpy(assign, np.zeros((3, 4), np.int16), np.array([-1.5, 0.5, 2.5, 300]))


@pytest.mark.parametrize(
    ("statement", "error", "message"),
    [
        ("x += 1.5", TypeError, "float64, which an array of int8 cannot take in place"),
        ("x /= x", TypeError, "divide"),
        ("x[0] = 200", OverflowError, "200 is out of range for int8"),
        ("x[0] = float('nan')", ValueError, "nan"),
        ("x[:2] = x", ValueError, r"\(3,\) does not broadcast to \(2,\)"),
        ("x += x[:, None]", ValueError, "does not broadcast"),
        ("vast.broadcast_to(x, (2, 3))[0] = 1", ValueError, "read-only"),
        ("x[0] = None", TypeError, "NoneType"),
        ("x.update('sin', x)", ValueError, "'sin' is not an elementwise function of two"),
    ],
)
def test_a_refused_write_changes_nothing(statement, error, message, mode):
    x = vast.asarray([1, 2, 3], dtype=vast.int8)
    with pytest.raises(error, match=message):
        mode(lambda x: exec(statement, {"vast": vast, "x": x}))(x)
    assert x.tolist() == [1, 2, 3]
