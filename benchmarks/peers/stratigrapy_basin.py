"""A basin's `[model]` table run by StratigraPy, in metres and thousands of years."""

import time

import numpy as np
from landlab.components import FlowAccumulator
from stratigrapy import RasterModelGrid
from stratigrapy.components import GravityDrivenRouter, SeaLevelCalculator, WaterDrivenRouter

M2_PER_KM2 = 1e6
FUSED_LAYERS, UNFUSED_LAYERS = 50, 20  # keeps its stack short, and the top of it finely layered


def runs(table, sea_level, settings):
    """For each of `settings`: the seconds, and the thickness by lithology, y and x."""
    return [stratigrapy_run(table, sea_level, *each) for each in settings]


def coefficients(table, key):
    return np.array([own[key] for own in table["lithologies"].values()]) * M2_PER_KM2


def ramp(settings, grid):
    """From west to east. The closed nodes around the cells take no part."""
    first, last = grid.x_of_node[grid.core_nodes[[0, -1]]]
    return np.interp(grid.x_of_node, [first, last], [settings["start"], settings["end"]])


def impose_our_rules(grid, table, rules):
    """Rewrite the shares of water, once routed, so that the peer's flux law becomes stratcal's."""
    shares, z = grid.at_node["flow__receiver_proportions"], grid.at_node["topographic__elevation"]
    if "discharge" in rules:
        shares[:] = np.linalg.norm(shares, axis=1, keepdims=True) * (shares > 0)
    if "shore" in rules:
        height = (z - grid.at_grid["sea_level__elevation"])[:, None]
        drop = np.maximum(z[:, None] - z[grid.at_node["flow__receiver_node"]], 1e-9)
        dry = np.clip(height / drop, 0, 1)
        # One factor serves all lithologies, since they share this ratio.
        sea = coefficients(table, "kw_sea")[0] / coefficients(table, "kw_land")[0]
        blend = np.where(height >= 0, dry + (1 - dry) * sea, 1)
        shares *= blend ** (1 / table["transport"]["nq"])


def stratigrapy_run(table, sea_level, steps, substeps=None, rules=()):
    """Water is routed once a step; the river takes `substeps` within it. Set-up is not timed."""
    nx, ny, cell_km = (table["grid"][key] for key in ("nx", "ny", "cell_km"))
    names, transport, river = (
        list(table["lithologies"]),
        table["transport"],
        table["sources"]["river"],
    )
    start, end = table["ages"]
    dt, area = 1000 * (start - end) / steps, cell_km**2 * M2_PER_KM2
    grid = RasterModelGrid(
        (ny + 2, nx + 2),
        xy_spacing=1000 * cell_km,
        number_of_classes=len(names),
        number_of_layers_to_fuse=FUSED_LAYERS,
        number_of_top_layers=UNFUSED_LAYERS,
        fuse_continuously=False,
    )
    grid.set_closed_boundaries_at_grid_edges(True, True, True, True)
    z = grid.add_field("topographic__elevation", ramp(table["elevation"]["ramp"], grid), at="node")
    sinking = ramp(table["subsidence"]["ramp"], grid) * dt / 1000
    sea = SeaLevelCalculator(grid, 1000 * (start - sea_level[0]), sea_level[1])
    mouth = [(iy + 1) * (nx + 2) + ix + 1 for ix, iy in river["cells"]]
    supply = np.zeros((grid.number_of_nodes, len(names)))
    supply[mouth] = [river["mix"][name] * river["supply"] * 1e6 / len(mouth) for name in names]
    common = {
        "wave_base": np.inf,  # stratcal's marine coefficients do not fade with depth
        "max_erosion_rate_sed": transport["max_erosion"] / 1000,
        "max_erosion_rate_br": transport["max_erosion"] / 1000,
        "bedrock_composition": [table["basement"][name] for name in names],
    }
    creep = GravityDrivenRouter(
        grid, coefficients(table, "ks_land"), coefficients(table, "ks_sea"), **common
    )
    if river["water"]:
        grid.add_field("sediment__unit_flux_in", supply, at="node")
        grid.add_zeros("water__unit_flux_in", at="node")[mouth] = river["water"] / len(mouth) / area
        flow = FlowAccumulator(grid, flow_director="MFD", partition_method="slope", diagonals=False)
        stream = WaterDrivenRouter(
            grid,
            coefficients(table, "kw_land"),
            coefficients(table, "kw_sea"),
            exponent_discharge=transport["nq"],
            ref_water_flux=float(transport["reference_discharge"] * cell_km),
            substeps=substeps,
            **common,
        )
    layers, fed, is_mixed = grid.stacked_layers, supply * dt / area, len(names) > 1

    began = time.process_time()
    for step in range(steps):
        z -= sinking
        sea.run_one_step(dt)
        if river["water"]:
            flow.run_one_step()
            impose_our_rules(grid, table, rules)
            stream.run_one_step(dt, update=not is_mixed)  # one lithology needs only one layer
        else:  # only its rivers take a source, and routing no water would waste its time
            layers.add(fed[grid.core_nodes], update=not is_mixed, time=step * dt)
            z += fed.sum(axis=1)
        creep.run_one_step(dt, update=True)
        if is_mixed:
            layers.fuse(time=np.mean)
    seconds = time.process_time() - began
    return seconds, np.array(layers.class_thickness.T.reshape(-1, ny, nx))
