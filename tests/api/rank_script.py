"""Makes several calls under a launcher, and then fails in the way that its argument names."""

import signal
import sys
import time

import stratcal as sc
from stratcal.api.ranks import is_root

GAIN, PAUSES = 1, 0


def model(k):
    for _ in range(PAUSES):
        time.sleep(0.01)
    return GAIN * k


campaign = sc.define(
    model,
    parameters={"k": sc.uniform(0, 2)},
    outputs=["y"],
    observations={"y": {"values": 1.0, "error": 0.01}},
    calibration={"method": "smoother", "members": 40},
)
for GAIN in (1, 2):
    results = campaign.run("out", report=False, quiet=True)
    assert abs(results.parameters["k"].median() - 1 / GAIN) < 0.05
    try:
        campaign.simulate({"q": 1})
    except sc.InputError:
        assert campaign.simulate({"k": [1, 2]}, quiet=True)["y"][1] == 2 * GAIN
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
print("all is well", flush=True)

ending = sys.argv[1]
if ending == "script" or (ending == "worker" and not is_root()):
    print(1 / 0)
if ending == "busy":
    PAUSES = 60_000
    campaign.screen("out", time_limit=1)
campaign.simulate({})
