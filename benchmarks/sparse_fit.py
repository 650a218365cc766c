"""The sparse fit against OpenTURNS' LARS: time per output, control error and peak memory.

python benchmarks/sparse_fit.py --runs RUNS.npz
"""

import argparse
import resource
import time

import numpy as np
from threadpoolctl import threadpool_limits

from stratcal.methods.surrogate.sparse_fit import fit_sparse

TRAINING_RUNS = 2000
MAX_DEGREE = 4


def fit_openturns(germs, output):
    """One output's expansion by LARS with corrected leave-one-out, as a function of the germs."""
    import openturns as ot  # late, so that it stays out of the peak memory

    ot.TBB.Disable()
    marginals = [ot.Uniform(-1, 1)] * germs.shape[1]
    basis = ot.OrthogonalProductPolynomialFactory(marginals)
    size = basis.getEnumerateFunction().getBasisSizeFromTotalDegree(MAX_DEGREE)
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    algorithm = ot.FunctionalChaosAlgorithm(
        germs,
        output[:, None],
        ot.JointDistribution(marginals),
        ot.FixedStrategy(basis, size),
        ot.LeastSquaresStrategy(selection),
    )
    algorithm.run()
    metamodel = algorithm.getResult().getMetaModel()
    return lambda points: np.array(metamodel(points))[:, 0]


def compare(germs, outputs, peer_outputs):
    train, control = slice(TRAINING_RUNS), slice(TRAINING_RUNS, None)
    bounded = np.ones(germs.shape[1], bool)
    fit_sparse(germs[:50], outputs[:50, :1], bounded, 1)  # compiles

    began = time.process_time()
    expansion, _ = fit_sparse(germs[train], outputs[train], bounded, MAX_DEGREE)
    seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    errors = np.sqrt(np.mean((expansion(germs[control]) - outputs[control]) ** 2, axis=0))
    print(f"stratcal: {outputs.shape[1]} outputs in {seconds:.1f} s, peak memory {peak:.2f} GB")

    varying = np.flatnonzero(np.ptp(outputs[control], axis=0) > 0)
    sample = varying[((np.arange(peer_outputs) + 0.5) * varying.size / peer_outputs).astype(int)]
    peer_seconds, ratios = [], []
    for output in sample:
        began = time.process_time()
        peer = fit_openturns(germs[train], outputs[train, output])
        peer_seconds.append(time.process_time() - began)
        error = np.sqrt(np.mean((peer(germs[control]) - outputs[control, output]) ** 2))
        ratios.append(errors[output] / error)
        print(
            f"output {output}: OpenTURNS {peer_seconds[-1]:.1f} s, "
            f"control RMSE {error:.4g} against stratcal's {errors[output]:.4g}",
            flush=True,
        )
    print(f"speed per output: {np.mean(peer_seconds) * outputs.shape[1] / seconds:.0f}x OpenTURNS")
    print(
        f"control RMSE: {np.mean(ratios):.3f} of OpenTURNS' on average, {max(ratios):.3f} at most"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", required=True, help="npz with germs, outputs and kept")
    parser.add_argument("--peer-outputs", type=int, default=4)
    options = parser.parse_args()
    runs = np.load(options.runs)
    with threadpool_limits(1):
        compare(runs["germs"][:, runs["kept"]], runs["outputs"], options.peer_outputs)


if __name__ == "__main__":
    main()
