import numpy as np
import pytest

from stratcal.methods.data_worth import PENALTIES, data_worth


def test_a_linear_gaussian_problem_gives_its_closed_form():
    rng = np.random.default_rng(0)
    operators = rng.normal(size=(4, 3, 6)) * np.array([0.1, 0.5, 1, 5])[:, None, None]
    wanted, germs = rng.normal(size=(6, 2)), rng.normal(size=(20_000, 6))
    posterior = np.linalg.inv(np.eye(6) + operators.swapaxes(1, 2) @ operators)
    left = np.einsum("ip,cij,jp->pc", wanted, posterior, wanted) / (wanted**2).sum(axis=0)[:, None]
    found = data_worth(7 + germs @ operators.swapaxes(1, 2), 100 + germs @ wanted)
    assert np.ptp(np.sqrt(left)) > 0.3
    np.testing.assert_allclose(found.cut, 1 - np.sqrt(left), atol=0.012)


@pytest.mark.parametrize("members", [30, 100, 500])
def test_unrelated_data_are_worth_nothing(members):
    rng = np.random.default_rng(1)
    found = data_worth(10 * rng.normal(size=(100, members, 50)), rng.normal(size=(members, 1)))
    assert found.cut.mean() < 0.03
    assert np.mean(found.cut > 2.5 * found.error) <= 0.02


def test_a_small_ensemble_finds_one_telling_datum_among_50_and_knows_its_own_error():
    rng, cuts, errors = np.random.default_rng(2), [], []
    for _ in range(60):
        data, target = 0.3 * rng.normal(size=(1, 150, 50)), rng.normal(size=(150, 1))
        data[0, :, :1] = 2 * (target + 0.5 * rng.normal(size=(150, 1)))
        cut, error = data_worth(data, target)
        cuts.append(cut)
        errors.append(error)
    assert np.mean(cuts) == pytest.approx(1 - np.sqrt(1 - 4 / 6), abs=0.025)
    assert np.mean(errors) == pytest.approx(np.std(cuts), rel=0.35)


@pytest.mark.parametrize("size", [3, 20])
def test_it_equals_refitting_without_each_member(size):
    rng = np.random.default_rng(3)
    data = rng.normal(size=(12, size)) + 2 * rng.normal(size=(12, 1))
    target = data.sum(axis=1) + rng.normal(size=12)

    def loss(out, penalty):
        x, y = np.delete(data, out, 0), np.delete(target, out)
        centred = x - x.mean(axis=0)
        slopes = np.linalg.solve(centred.T @ centred + 11 * penalty * np.eye(size), centred.T @ y)
        miss = target[out] - y.mean() - (data[out] - x.mean(axis=0)) @ slopes
        return miss**2 + slopes @ slopes

    after = min(np.mean([loss(out, penalty) for out in range(12)]) for penalty in PENALTIES)
    before = np.mean([loss(out, 1e15) for out in range(12)])
    [[cut]] = data_worth(data[None], target[:, None]).cut
    assert cut == pytest.approx(1 - np.sqrt(after / before))


@pytest.mark.parametrize("members", [1, 20])
def test_what_does_not_vary_gives_no_gain(members):
    varying = np.arange(members, dtype=float)[:, None]
    assert not data_worth(varying[None], np.full((members, 1), 0.1)).cut.any()
    assert data_worth(np.ones((1, members, 2)), varying).cut.max() < 1e-12
