"""Tiny campaigns of Markov chains, as the files that a user would write."""

from tests.report.campaigns import HOSTILE, SIZES, SYNTHETIC


def aquifer(tables):
    """Callers give two points of head: other counts of anything would need another compile."""
    return f"""
title = "Aquifer"
{tables}
[model]
kind = "aquifer"
grid = {{ nx = 128, ny = 128, size_km = [1, 1] }}
coarse = {{ nx = 32, ny = 32 }}
porosity = 0.2
thickness_m = 10
rate_m3_per_year = 400_000
times = {{ step = 0.1, until = 1, forecast = 2 }}
spill = {{ west = [0, 0.03125] }}
wells."{HOSTILE}" = {{ east = [0.46875, 0.53125] }}
[model.field.expansion]
covariance = "squared_exponential"
variance = 4
length_km = [0.2, 0.2]
terms = 3
"""


TWO_SAMPLERS = {
    "config.toml": aquifer(
        f"""
truth.file = "truth.csv"
observations.tracer = {{ kind = "fractional_flow", error = 0.2 }}
observations.gauges = {{ kind = "heads", error = 0.05, at = {{ P = [0.3, 0.6], Q = [0.7, 0.2] }} }}
samplers.guided = {{ method = "tempering", groups = 2, chains = 2, particles = 20, polishing = 0 }}
stopping = {{ budget = 200, stretch = 20 }}
[samplers."walk {HOSTILE}"]
method = "random_walk"
groups = 1
chains = 3
warm_up_steps = 20
two_stage = {{ first = "coarse" }}
""",
    ),
    "truth.csv": "theta1,theta2,theta3\n0.5,-1,0.3\n",
}

# No truth, and a variance test that anything passes.
HEADS_ONLY = {
    "config.toml": aquifer(
        """
observations.gauges = { kind = "heads", error = 0.1, file = "heads.csv" }
samplers.walk = { method = "random_walk", groups = 1, chains = 2, warm_up_steps = 10 }
stopping = { stretch = 20, variance = { smaller = 20, larger = 40, tolerance = 100 } }
""",
    ),
    "heads.csv": "name,x_km,y_km,head\nP,0.5,0.5,0.4\nQ,0.2,0.7,0.5\n",
}

# Steps this long are hardly ever accepted by data this tight.
STUCK = HEADS_ONLY | {
    "config.toml": aquifer(
        """
observations.tracer = { kind = "fractional_flow", error = 0.001, file = "curve.csv" }
observations.gauges = { kind = "heads", error = 0.1, file = "heads.csv" }
stopping = { budget = 1, stretch = 4 }
[samplers.walk]
method = "random_walk"
groups = 1
chains = 2
warm_up_steps = 150
adapt = false
beta = 0
""",
    ),
    "curve.csv": f"pore_volumes,{HOSTILE}\n0.2,0.1\n0.5,0.5\n2,0.9\n",
}

BASIN = SYNTHETIC | {
    "config.toml": """
samplers.walk = { method = "random_walk", groups = 1, chains = 2, warm_up_steps = 10 }
stopping = { budget = 1, stretch = 10 }
"""
    + SYNTHETIC["config.toml"]
}

ENSEMBLE = TWO_SAMPLERS | {
    "config.toml": aquifer(
        """
truth.file = "truth.csv"
observations.tracer = { kind = "fractional_flow", error = 0.05, correlation_pore_volumes = 0.2 }
observations.gauges = { kind = "heads", error = 0.05, at = { P = [0.3, 0.6], Q = [0.7, 0.2] } }
""",
    )
    + SIZES
}
