import runpy

import numpy as np
import scipy.ndimage
from support import ROOT, TERRAIN, assert_same, read_png

import vast

PHOTOGRAPH = TERRAIN.with_name("grace_hopper.jpg")
EXAMPLE = runpy.run_path(str(ROOT / "examples/python/deconvolve.py"))


def test_the_steps_are_those_that_scipy_computes():
    scene = vast.astype(vast.load_image(PHOTOGRAPH)[150:250, 200:330, 1], vast.float32) / 255
    spread = EXAMPLE["make_shake"]()
    blurred = EXAMPLE["photograph"](scene, spread)
    estimate, seen, weights = (np.asarray(x, np.float64) for x in (blurred, blurred, spread))
    for _ in range(60):
        ratio = seen / scipy.ndimage.convolve(estimate, weights)
        estimate = estimate * scipy.ndimage.correlate(ratio, weights)
    assert_same(EXAMPLE["richardson_lucy"](blurred, spread), np.float32(estimate), atol=2e-4)


def test_the_photograph_gets_sharper_and_is_the_manuals_picture(tmp_path, capsys):
    EXAMPLE["main"](str(PHOTOGRAPH), str(tmp_path / "picture.png"))
    before, after = (float(word) for word in capsys.readouterr().out.split() if "." in word)
    assert after > before + 5
    drawn, shown = map(read_png, (tmp_path / "picture.png", ROOT / "docs/deconvolution.png"))
    assert np.abs(drawn.astype(int) - shown).mean() < 1
