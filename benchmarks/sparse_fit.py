"""The sparse fit against OpenTURNS' LARS: time per output, control error and peak memory.

python benchmarks/sparse_fit.py
"""

import argparse
import multiprocessing
import resource
import time

import numpy as np
from showcase import TRAINING_RUNS, showcase_runs
from threadpoolctl import threadpool_limits

from stratcal.methods.surrogate.sparse_fit import fit_sparse

MAX_DEGREE = 4
PEER_SECONDS = 300  # on some noisy outputs LARS runs on for many minutes


def run_openturns(germs, output, control_germs):
    """Seconds to fit one output by LARS with corrected leave-one-out, and its control values."""
    import openturns as ot  # late, so that it stays out of the peak memory

    ot.TBB.Disable()
    # Twice as fast here as its defaults, with the same result.
    ot.ResourceMap.SetAsString("LeastSquaresMetaModelSelection-DecompositionMethod", "Cholesky")
    ot.ResourceMap.SetAsUnsignedInteger("DesignProxy-DefaultCacheSize", 1 << 25)
    # By default LARS goes on until its error has doubled, for minutes after its best model.
    ot.ResourceMap.SetAsScalar("LeastSquaresMetaModelSelection-MaximumErrorFactor", 1.1)
    threadpool_limits(1)
    began = time.process_time()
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
    seconds = time.process_time() - began
    return seconds, np.array(algorithm.getResult().getMetaModel()(control_germs))[:, 0]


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
        with multiprocessing.Pool(1) as pool:
            job = pool.apply_async(
                run_openturns, (germs[train], outputs[train, output], germs[control])
            )
            job.wait(PEER_SECONDS)
            if not job.ready():
                print(f"output {output}: OpenTURNS unfinished after {PEER_SECONDS} s, left out")
                continue
            taken, predicted = job.get()
        peer_seconds.append(taken)
        error = np.sqrt(np.mean((predicted - outputs[control, output]) ** 2))
        ratios.append(errors[output] / error)
        print(
            f"output {output}: OpenTURNS {peer_seconds[-1]:.1f} s, "
            f"control RMSE {error:.4g} against stratcal's {errors[output]:.4g}"
        )
    if not ratios:
        raise SystemExit("OpenTURNS finished no output; raise --peer-outputs")
    print(f"speed per output: {np.mean(peer_seconds) * outputs.shape[1] / seconds:.0f}x OpenTURNS")
    print(
        f"control RMSE: {np.mean(ratios):.3f} of OpenTURNS' on average, {max(ratios):.3f} at most"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-outputs", type=int, default=3)
    options = parser.parse_args()
    runs = showcase_runs()
    with threadpool_limits(1):
        compare(runs.germs, runs.outputs, options.peer_outputs)


if __name__ == "__main__":
    main()
