"""Flow from end to end of a strip, whose answers are known in closed form.

Its cells are oblong and its sides odd, so the multigrid merges one way first and pads its levels.
"""

import numpy as np
import pytest

from stratcal.backends import cpu
from stratcal.models.aquifer.maps import member_maps

pytestmark = pytest.mark.slow  # each shape of strip takes many seconds to compile

NX, NY, LENGTH, WIDTH = 21, 9, 6.3, 0.45
X, Y = np.meshgrid((np.arange(NX) + 0.5) * LENGTH / NX, (np.arange(NY) + 0.5) * WIDTH / NY)
POINTS = {"a": (1.0, 0.1), "b": (4.4, 0.33)}
NONE = np.zeros((1, 0))


@pytest.fixture
def strip(pose, write):
    def problem(k):
        file = write("x_km,y_km,k", np.stack([X, Y, k + 0 * X], axis=-1).reshape(-1, 3))
        return pose(
            {"heads": {"kind": "heads", "at": POINTS, "error": 0.01}},
            grid={"nx": NX, "ny": NY, "size_km": (LENGTH, WIDTH)},
            coarse={"nx": 7, "ny": 3},
            spill={"west": (0, WIDTH)},
            wells={"low": {"east": (0, WIDTH / 3)}, "high": {"east": (WIDTH / 3, WIDTH)}},
            field={"map": {"file": file, "holds": "k"}},
            times={"step": 0.07, "until": 4},
        )

    return problem


def test_a_uniform_strip_has_a_linear_head_and_a_front_at_one_pore_volume(strip):
    problem = strip(1e-13)
    step = np.tile(problem.model.times > 1, 2)
    heads = [1 - x / LENGTH for x, _ in POINTS.values()]
    for model in problem.model, problem.coarse:
        found = problem.observe(model.simulate(NONE, "cpu"))[0]
        np.testing.assert_allclose(found, [*step, *heads], atol=1e-4)
    maps = member_maps(problem.model, NONE[0])
    np.testing.assert_allclose(maps.head, 1 - X / LENGTH, atol=1e-4)
    np.testing.assert_allclose(maps.arrival, X / LENGTH, atol=1e-3)


def test_each_layer_breaks_through_at_the_mean_permeability_over_its_own(strip):
    k = np.array([8, 3, 20, 5, 0.5, 11, 11, 2, 30])
    model = strip(k[:, None]).model
    carried = k[:, None] * (model.times >= k.mean() / k[:, None])
    expected = [carried[rows].sum(axis=0) / k[rows].sum() for rows in (slice(3), slice(3, None))]
    np.testing.assert_allclose(model.simulate(NONE, "cpu")["curves"][0], expected, atol=2e-3)


def test_across_bands_the_head_falls_with_the_resistance(strip):
    k = np.exp(3 * np.random.default_rng(1).standard_normal(NX))
    head = member_maps(strip(k).model, NONE[0]).head
    expected = 1 - (np.cumsum(1 / k) - 0.5 / k) / np.sum(1 / k)
    np.testing.assert_allclose(head, expected + 0 * X, atol=1e-4)


def block_permeability(model):
    """Along x and along y."""
    setting, grid = model.setting, model.flow_grid
    state = cpu.final_state(setting.kernel, model.members(NONE)[0], setting.shared)
    aspects = np.array([grid.dx / grid.dy, grid.dy / grid.dx])[:, None, None]
    return np.exp(model.field.mean.mean()) * aspects / state["resistance"].reshape(2, 3, 7)


def test_upscaling_is_harmonic_across_layers_and_arithmetic_along_them(strip):
    rng = np.random.default_rng(2)
    bands, layers = np.exp(2 * rng.standard_normal((7, 3))), np.exp(2 * rng.standard_normal((3, 3)))
    found = block_permeability(strip(np.outer(layers, bands)).coarse)
    along_x = np.outer(layers.mean(axis=1), 1 / (1 / bands).mean(axis=1))
    along_y = np.outer(1 / (1 / layers).mean(axis=1), bands.mean(axis=1))
    np.testing.assert_allclose(found, [along_x, along_y], rtol=1e-5)


def test_upscaling_solves_the_flow_through_a_block(strip):
    k = np.exp(2 * np.random.default_rng(3).standard_normal((NY, NX)))
    block, aspect = k[3:6, 6:9], (LENGTH / NX) / (WIDTH / NY)
    j, i = np.indices((3, 3)).reshape(2, -1)
    apart_j, apart_i, cells = abs(j[:, None] - j), abs(i[:, None] - i), block.ravel()
    links = 2 / np.add.outer(1 / cells, 1 / cells) * aspect ** (apart_j - apart_i)
    links *= apart_j + apart_i == 1
    inlet, outlet = 2 * cells / aspect * (i == 0), 2 * cells / aspect * (i == 2)
    head = np.linalg.solve(np.diag(links.sum(axis=1) + inlet + outlet) - links, inlet)
    found = block_permeability(strip(k).coarse)[0, 1, 2]
    assert found == pytest.approx(aspect * outlet @ head, rel=1e-5)
