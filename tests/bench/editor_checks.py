"""The photo editor's window, on a display of Xvfb. By itself, this checks a small picture."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import report
from scipy import ndimage

import vast

DRIVER = Path(__file__).parents[2] / "build/drive-editor"
CORNER = np.s_[:200, :200]


def expect(photo):
    """What the driver's last values give."""
    soft = ndimage.gaussian_filter(photo / 255, (3, 3, 0), mode="nearest")
    sharp = soft + 1.5 * (soft - ndimage.gaussian_filter(soft, (2, 2, 0), mode="nearest"))
    return 255 * np.clip((sharp - 0.1) / 0.8, 0, 1) ** (1 / 1.25)


def drive(spec, height, width):
    """Gives the driver's times, and whether the picture that it saved is right."""
    patches = np.random.default_rng(0).integers(0, 256, (height // 20, width // 20, 3), "uint8")
    photo = patches.repeat(20, axis=0).repeat(20, axis=1)
    settings = {"VAST_DEVICE": spec, "GTK_A11Y": "none", "GSK_RENDERER": "cairo"}
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("photo.tif", "edited.tif")]
        vast.save_image(files[0], photo)
        command = ["xvfb-run", "--auto-servernum", "timeout", "120", DRIVER, *files]
        output = subprocess.check_output(command, env=os.environ | settings, text=True)
        edited = np.asarray(vast.load_image(files[1], device="cpu"))
    error = np.abs(edited[CORNER] - expect(photo[:240, :240])[CORNER]).max()
    return output.split()[-4:], error < 0.6


def check_editor(options):
    titles = ["Longest wait, ms", "With GTK's painting, ms", "Draft, ms", "Exact picture, ms"]
    report.start_table("12 megapixels on", *titles)
    for spec in options.devices:
        times, is_right = drive(spec, 3000, 4000)
        report.require(is_right, "the photo editor")
        report.add_row(f"`{spec}`", *times)
    report.say()
    report.say(
        "The waits are the main loop's, while a photograph is opened, adjusted and saved. "
        "GTK paints in software here. The exact picture starts after a rest of 150 ms."
    )


if __name__ == "__main__":
    assert drive(str(vast.Device.get_default()), 400, 1200)[1], "the saved picture is wrong"
