"""A sparse polynomial chaos in OpenTURNS, by LARS with corrected leave-one-out."""

import numpy as np
import openturns as ot
from harness.processes import timed
from scipy.stats import qmc

MAX_DEGREE = 4


def fit(model, runs, columns, points):
    """For one output: seconds to fit it, and to evaluate it at a point. Then the points' values."""
    ot.TBB.Disable()
    # Twice as fast here as its defaults, with the same result.
    ot.ResourceMap.SetAsString("LeastSquaresMetaModelSelection-DecompositionMethod", "Cholesky")
    ot.ResourceMap.SetAsUnsignedInteger("DesignProxy-DefaultCacheSize", 1 << 25)
    # By default LARS goes on until its error has doubled, for minutes after its best model.
    ot.ResourceMap.SetAsScalar("LeastSquaresMetaModelSelection-MaximumErrorFactor", 1.1)
    design = 2 * qmc.Sobol(model.inputs, rng=model.seed).random(runs) - 1
    outputs, sample = model(design), ot.Sample(points)
    fits = [timed(_fit_one, design, outputs[:, [column]]) for column in columns]
    calls = [timed(chaos, sample) for _, chaos in fits]
    fitting, calling = (np.mean([seconds for seconds, _ in each]) for each in (fits, calls))
    return fitting, calling / len(points), np.hstack([np.array(found) for _, found in calls])


def _fit_one(design, output):
    marginals = [ot.Uniform(-1, 1)] * design.shape[1]
    basis = ot.OrthogonalProductPolynomialFactory(marginals)
    size = basis.getEnumerateFunction().getBasisSizeFromTotalDegree(MAX_DEGREE)
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    strategies = ot.FixedStrategy(basis, size), ot.LeastSquaresStrategy(selection)
    algorithm = ot.FunctionalChaosAlgorithm(
        design, output, ot.JointDistribution(marginals), *strategies
    )
    algorithm.run()
    return algorithm.getResult().getMetaModel()
