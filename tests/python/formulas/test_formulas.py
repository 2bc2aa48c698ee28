"""Formulas give what Python gives for the same text over NumPy's arrays."""

import random

import numpy as np
import pytest
from gi.repository import GLib, Vast
from support import assert_same, counting, run_command

import vast

VALUES = {
    "a": np.float32([[1, 2, 3], [4, 5, 7]]),
    "b": np.float32([0.5, -2, 8]),
    "n": np.int16([5, -3, 12]),
    "k": 0.25,
    "größe": 3,
}
NAMES = vars(np) | {"abs": abs} | VALUES
FORMULAS = [
    "1.5 * a - 0.5 * b",
    "a - b - 1 + a / b / 2",
    "-a ** 2 + 2 ** -b + 2 ** 3 ** 2 * a ** -k * 2",
    "1 / 3 * a + 2 ** -1 + (True + True) - 7 // -2 + -7 % 3",
    "n // 2 % 3 + (1 << 4 | n & 0x0F ^ ~0b11) - (n >> 0o1) + 1_0",
    "(a > 2) & (b <= 0.5) | (a == 1) ^ (n != 5)",
    "where(a >= 3, sqrt(abs(b)), -inf) + clip(a, None, 4) * pi",
    "arctan2(a, größe) + power(e, .5 * b) + 1.e-1 + 2E+0",
    "a[:, 1:] - a[::-1, :-1] + b[None][..., -1]",
    "a @ b + sum(a, axis=1) / max(a) + mean(a, axis=(0, 1), keepdims=True)",
    "stack((b, 2 * b, a[0],), axis=-1) + reshape(b, [3, 1])",
    "uint8(a * 30) + astype(a, uint8) + astype(a, 'uint8')",
    "real((1 + 2j) * (3 - 1j) * a) + abs(3 + 4j)",
    " (\n a\n + +k)\n",
]


def test_formulas_mean_what_they_mean_in_python(mode):
    def evaluate_all(a, b, n):
        values = VALUES | {"a": a, "b": b, "n": n}
        return {text: vast.evaluate(text, **values) for text in FORMULAS}

    actual = mode(evaluate_all)(*(vast.asarray(VALUES[name]) for name in "abn"))
    for text in FORMULAS:
        assert_same(actual[text], eval(text, NAMES), text, rtol=1e-6)


def test_random_arithmetic_on_integers_follows_python():
    choose = random.Random(1).choice

    def make(depth):
        if depth == 0:
            return choose(["", "", "-", "~"]) + choose("1235")
        text = f"{make(depth - 1)} {choose(['+', '-', '*', '&', '|', '^'])} {make(depth - 1)}"
        return choose(["{}", "({})", "-({})", "{} // 3", "{} % 7", "({} >> 1)"]).format(text)

    for text in (make(3) for _ in range(100)):
        assert vast.evaluate(text).item() == eval(text), text


def test_a_function_of_numbers_is_a_weak_scalar():
    assert_same(vast.evaluate("sqrt(4) * b", **VALUES), 2 * VALUES["b"])


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_formula_is_one_kernel(is_shared):
    data = GLib.Bytes.new(bytes(range(256)) * 1024)
    a = vast.Array.new_for_pixels(None, data, vast.uint8, 256, 256, 4, 0)
    a = a if is_shared else a.copy()
    expected = np.uint8(np.clip(1.5 * np.float32(a) - 0.5 * np.float32(a)[::-1], 0, 255))
    formula = "uint8(clip(1.5 * float32(a) - k * float32(a[::-1]), 0, 255))"
    with counting() as growth:
        assert_same(Vast.evaluate(formula, "a", [a], "k", [0.5]), expected)
    assert growth.launches == 1


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("", ValueError, "column 1 .*a value is missing at the end"),
        ("a + (b * 2", ValueError, r"column 11 .*'\)' is missing"),
        ("a b", ValueError, "column 3 .*an operator is expected, not 'b'"),
        ("größe + c", ValueError, "column 9 .*no array or number 'c'"),
        ("a +\n  €", ValueError, "line 2, column 3 .*not '€'"),
        ("2 * blur(a)", ValueError, "column 5 .*no function 'blur'"),
        ("a[0] + a[:, 0]", ValueError, r"column 6 .*add: the shapes \(3,\) and \(2,\)"),
        ("a[2]", IndexError, "column 2 "),
        ("a[n]", IndexError, "column 2 .*not an integer, a slice"),
        ("a[1", ValueError, "column 2 .*never closed"),
        ("0 < a < 1", ValueError, "column 7 .*do not chain"),
        ("a and b", ValueError, "column 3 .*& in place of 'and'"),
        ("a.sum()", ValueError, "column 2 .*a function"),
        *((x, ValueError, "not a number") for x in ["012", "1__0", "1e", "0x", "2a", "1.2.3"]),
        ("18446744073709551616", OverflowError, "64 bits"),
        *((x, OverflowError, "64 bits") for x in ["10 ** 20", "1 << 64", "2 ** 62 * -5"]),
        ("n + 70000", OverflowError, "column 3 .*int16"),
        ("sum(a, axle=1)", TypeError, "no argument 'axle'; it takes x, axes, keepdims"),
        ("sum(a, 0, axis=1)", TypeError, "given twice"),
        ("sum(a, axis=1, 0)", ValueError, "a keyword is expected"),
        ("sum(a, axis=0.5)", TypeError, "must be an integer"),
        ("sin(a, b)", TypeError, "too many arguments"),
        ("pad()", TypeError, "pad: the argument .* is missing"),
        ("hypot(a)", TypeError, "'x2' is missing"),
        ("stack(())", TypeError, "missing"),
        ("a + 'b'", TypeError, "must be an array or a number"),
        ("(a, b)", TypeError, "gives no array"),
        ("assign(a, 0)", ValueError, "writes to an array"),
    ],
)
def test_an_error_names_its_column_and_its_cause(text, error, message):
    with pytest.raises(error, match=message):
        vast.evaluate(text, **VALUES)


@pytest.mark.parametrize("opening", ["(", "-", "abs(", "[", "1**"])
def test_depth_has_a_limit(opening):
    with pytest.raises(ValueError, match="limit of 100"):
        vast.evaluate(opening * 4000)


def test_length_has_a_limit_and_a_long_sum_is_not_deep():
    assert vast.evaluate("+".join("1" * 8192)).item() == 8192
    with pytest.raises(ValueError, match="limit of 16384"):
        vast.evaluate("1" + " " * 16384)


@pytest.mark.parametrize(
    ("names", "message"), [("a", "1 names .* 2 arrays"), ("a, a", "twice"), ("a, p->b", "'p->b'")]
)
def test_names_are_checked(names, message):
    with pytest.raises(ValueError, match=message):
        Vast.evaluate("a", names, [vast.ones(1)] * 2, None, [])


def test_the_command_reads_and_writes_each_kind_of_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vast.save_image("a.png", np.uint16([[1, 2], [3, 60000]]))
    (tmp_path / "b.csv").write_text("gain\n0.5\n1\n")
    command = ["vast", "eval", "--in", "a=a.png", "--in", "b=b.csv"]

    assert run_command(*command, "--", "-sum(b)").stdout == "-1.5\n"
    assert run_command(*command, "a * b", "--out", "c.tif", "--out", "c.npz").returncode == 0
    assert vast.load_image("c.tif").tolist() == [[0.5, 2], [1.5, 60000]]
    assert vast.load("c.npz")["result"].tolist() == [[0.5, 2], [1.5, 60000]]
    run_command(*command, "a * b", "--out=c.png", "--bits=16", "--range=0,2")
    assert vast.load_image("c.png").tolist() == [[16384, 65535], [49151, 65535]]

    failure = run_command(*command, "a * c", "--out", "d.npy")
    assert failure.stderr == "vast eval: column 5 of the formula: there is no array or number 'c'\n"
    assert (failure.returncode, (tmp_path / "d.npy").exists()) == (1, False)
