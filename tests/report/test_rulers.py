from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest

from stratcal.report.drawing.images import draw_image
from stratcal.report.drawing.panels import finish, new_axes, page_style, plain_log_ticks


@pytest.fixture(autouse=True)
def styled():
    with page_style():
        yield


def labels(axes):
    """Each label of the rulers, with its place in points."""
    svg = ElementTree.fromstring(b64decode(finish(axes, "", False).address.partition(",")[2]))
    return {
        one.text: (float(one.get("x")), float(one.get("y"))) for one in svg[-1].iterfind("{*}text")
    }


def test_ticks_lie_where_matplotlib_draws_their_values():
    axes = new_axes(dpi=192)
    axes.set(xscale="log", xlim=(50, 20000), ylim=(9, -3), ylabel="<a> & b")
    plain_log_ticks(axes.xaxis)
    found = labels(axes)
    x, y = axes.transData.transform((1000, 6)) * 72 / 192
    assert found["1000"][0] == pytest.approx(x, abs=0.01)
    assert found["6"][1] == pytest.approx(72 * axes.figure.get_figheight() - y + 3, abs=0.1)
    assert set(found) == {"100", "1000", "10000", "\u22122", "0", "2", "4", "6", "8", "<a> & b"}


def test_spines_stay_on_the_edges_when_zero_is_inside():
    axes = new_axes()
    axes.set(xlim=(-1, 1), ylim=(-1, 1))
    labels(axes)
    for side in ("left", "bottom"):
        spine = axes.spines[side]
        start = spine.get_transform().transform(spine.get_path().vertices)[0]
        np.testing.assert_allclose(start, axes.bbox.p0)


def test_large_values_keep_their_power_of_ten():
    axes = new_axes()
    axes.set(xlim=(0, 4e9), yticks=[])
    assert "4e9" in labels(axes)


def test_the_top_ruler_is_the_bottom_one_in_another_unit():
    axes = new_axes()
    axes.set(xlim=(0, 2), xticks=[1], yticks=[])
    axes.add_top_ruler(400, "years")
    found = labels(axes)
    assert found["400"][0] == found["1"][0]


@pytest.mark.parametrize("values", [[[100, 500]], [[300, 300]]])
def test_a_colour_bar_spans_the_values_even_if_they_are_all_one(values):
    frame = 0, 1, 0, 1
    axes = draw_image(frame, (np.array(values, float), frame), "", "viridis", None, 2)
    *_, bottom, top = axes.box
    axes.set(xticks=[], yticks=[], xlabel="", ylabel="")
    found = labels(axes)
    heights = [y for _, y in found.values()]
    assert np.interp(300, list(map(float, found)), heights) == pytest.approx(
        (bottom + top) / 2 + 3, abs=0.1
    )
    assert axes.images[0].norm(300) == pytest.approx(0.5)
