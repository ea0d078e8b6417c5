import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image

from labcoder.domain.tables import Table
from labcoder.figures import fonts
from labcoder.figures.chart import Axis, Bars, Chart, Panel, Whiskers
from labcoder.figures.export import render, undrawable
from labcoder.figures.paper import FileFormat, Size, Width

NAMES = ["$5 to $10", "a<b & c", "_x^{"]


def chart(names=NAMES, panels=1):
    bars = Bars(range(len(names)), [0.2] * len(names), 0.8, "#0072B2", label="_first")
    panel = Panel("$title$", Axis.of_names("lab", names), Axis("fraction", 0, 1), [bars])
    return Chart("test", [panel] * panels, Table([], []), "")


@pytest.mark.parametrize(("width", "millimetres"), [(Width.SINGLE, 86), (Width.DOUBLE, 178)])
def test_files_have_the_journals_width(width, millimetres):
    with Image.open(io.BytesIO(render(chart(), FileFormat.PNG, width.size))) as picture:
        assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert picture.width == pytest.approx(millimetres / 25.4 * 300, abs=1)
    pdf = render(chart(), FileFormat.PDF, width.size)
    points = float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1])
    assert points == pytest.approx(millimetres / 25.4 * 72, abs=0.5)
    assert b"/Type3" not in pdf


def test_users_names_stay_text():
    svg = ElementTree.fromstring(render(chart(), FileFormat.SVG, Width.DOUBLE.size))
    assert {*NAMES, "$title$", "_first"} <= {node.text for node in svg.iterfind(".//{*}text")}


@pytest.mark.parametrize("width", Width)
def test_twenty_long_names_fit(width):
    names = [f"Introductory mechanics for life scientists, section {n}" for n in range(20)]
    with Image.open(io.BytesIO(render(chart(names, 4), FileFormat.PNG, width.size))) as picture:
        grey = np.array(picture.convert("L"))
    # Text that does not fit runs over the edge.
    assert min(grey[[0, -1]].min(), grey[:, [0, -1]].min()) == 255


def test_a_figure_can_be_retitled_and_resized():
    new = chart().retitled("Labs <compared>", "Unit", None)
    svg = ElementTree.fromstring(render(new, FileFormat.SVG, Size(127, 254)))
    texts = {node.text for node in svg.iterfind(".//{*}text")}
    assert texts >= {"Labs <compared>", "Unit", "fraction"}
    assert not texts & {"$title$", "lab"}
    assert (svg.get("width"), svg.get("height")) == ("360pt", "720pt")


def test_letters_come_from_another_font_or_are_named_as_missing(monkeypatch):
    # A letter that matplotlib's STIX font has and its default one lacks.
    stix = font_manager.findfont("STIXGeneral")
    monkeypatch.setattr(fonts, "_system_fonts", lambda: [stix])
    assert undrawable(chart(["Группа", "Ομάδα", "𝒜"])) == ""
    assert b"STIX" in render(chart(["𝒜"]), FileFormat.PDF, Size(86))
    assert "has 物理," in undrawable(chart(["物理"]))


def test_a_systematic_bar_is_capped_only_at_the_corrected_value():
    strokes = Whiskers([1], [0.3], [0.1], cap=0.5, one_sided=True).strokes()
    assert strokes == [((1, 1), (0.3, 0.1)), ((0.75, 1.25), (0.1, 0.1))]
