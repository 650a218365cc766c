"""One member of an aquifer in MODFLOW 6: steady flow, and particles of equal flux."""

import resource
import subprocess
from typing import NamedTuple

import flopy
import numpy as np
from harness.routes import study_of

from stratcal.models.aquifer.maps import member_maps
from stratcal.models.aquifer.wells import openings

FLOW_FACE = 1, 4, 3, 2  # MODFLOW's numbers for west, south, east and north
TIMED_PARTICLES = 512
INSIDE = 1e-7  # of a cell: how far from its face a particle starts


class Run(NamedTuple):
    curves: np.ndarray
    head: np.ndarray
    seconds: float  # the program's own CPU time, without writing its input or reading its output


def compare(program, folder, config, members, converged_particles):
    """MODFLOW's seconds for a member, and how stratcal's curves and heads differ from its best."""
    model, seconds, curves, heads = study_of(config, {}).problem.model, [], [], []
    for values in members.astype(float):
        seconds.append(modflow_run(program, folder, model, values, TIMED_PARTICLES).seconds)
        converged = modflow_run(program, folder, model, values, converged_particles)
        curves.append(model.simulate(values[None], "cpu")["curves"][0] - converged.curves)
        heads.append(member_maps(model, values).head - converged.head)
    return np.mean(seconds), np.array(curves), np.array(heads)


def modflow_run(program, folder, model, values, particles):
    """A first run, which is not timed, finds the inflows by which particles are placed."""
    grid, faces = model.grid, list(openings(model.stretches, model.grid))
    k, spill = np.exp(model.field(values)), len(model.settings.wells)
    aspects = grid.dy / grid.dx, grid.dx / grid.dy
    conductance = [2 * k[f.j, f.i] * f.share * aspects[f.edge % 2] for f in faces]
    simulation = flopy.mf6.MFSimulation(sim_ws=folder, verbosity_level=0)
    flopy.mf6.ModflowTdis(simulation)
    flow = add_flow(simulation, grid, k, faces, conductance, spill)
    execute(program, simulation, folder)
    head = flow.output.head().get_data()[0, ::-1]
    inlets = [(f, c * (1 - head[f.j, f.i])) for f, c in zip(faces, conductance, strict=True)]
    inlets = [(face, flux) for face, flux in inlets if face.well == spill]
    add_particles(simulation, grid, starts(inlets, grid, particles))
    seconds = execute(program, simulation, folder)

    ends = np.genfromtxt(folder / "ends.csv", delimiter=",", names=True)
    well_of = {(grid.ny - 1 - f.j) * grid.nx + f.i + 1: f.well for f in faces}
    wells = np.array([well_of.get(cell, -1) for cell in ends["icell"]])
    arrival = ends["t"] * sum(flux for _, flux in inlets) / (grid.width * grid.height)
    curves = [(arrival[wells == well, None] <= model.times).mean(axis=0) for well in range(spill)]
    return Run(np.array(curves), head, seconds)


def execute(program, simulation, folder):
    simulation.write_simulation(silent=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([program.resolve()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def cells(grid):
    return {"nrow": grid.ny, "ncol": grid.nx, "delr": grid.dx, "delc": grid.dy, "top": 1, "botm": 0}


def add_flow(simulation, grid, k, faces, conductance, spill):
    flow = flopy.mf6.ModflowGwf(simulation, modelname="flow")
    flopy.mf6.ModflowIms(
        simulation,
        inner_maximum=2000,
        inner_dvclose=1e-7,
        outer_dvclose=1e-6,
        relaxation_factor=0.97,
    )
    flopy.mf6.ModflowGwfdis(flow, nogrb=True, **cells(grid))
    flopy.mf6.ModflowGwfic(flow, strt=0.5)
    flopy.mf6.ModflowGwfnpf(flow, k={"filename": "k.bin", "binary": True, "data": k[None, ::-1]})
    boundaries = [
        ((0, grid.ny - 1 - f.j, f.i), float(f.well == spill), c, FLOW_FACE[f.edge])
        for f, c in zip(faces, conductance, strict=True)
    ]
    flopy.mf6.ModflowGwfghb(flow, auxiliary=["iflowface"], stress_period_data=boundaries)
    flopy.mf6.ModflowGwfoc(flow, head_filerecord="flow.hds", saverecord=[("HEAD", "ALL")])
    return flow


def starts(inlets, grid, particles):
    """For a spill on the west and south edges, which are walked down and to the right."""
    edges = np.cumsum([0, *(flux for _, flux in inlets)])
    places = np.interp(
        (np.arange(particles) + 0.5) / particles * edges[-1], edges, range(edges.size)
    )
    for number, place in enumerate(places):
        face, along = inlets[int(place)][0], place % 1
        x, y = (along, INSIDE) if face.edge % 2 else (INSIDE, 1 - along)
        cell = 0, grid.ny - 1 - face.j, face.i
        yield number, cell, (face.i + x) * grid.dx, (face.j + y) * grid.dy, 0.5


def add_particles(simulation, grid, points):
    points, tracks = list(points), flopy.mf6.ModflowPrt(simulation, modelname="tracks")
    flopy.mf6.ModflowPrtdis(tracks, nogrb=True, **cells(grid))
    flopy.mf6.ModflowPrtmip(tracks, porosity=1)
    flopy.mf6.ModflowPrtprp(
        tracks,
        nreleasepts=len(points),
        packagedata=points,
        perioddata={0: ["FIRST"]},
        extend_tracking=True,
        coordinate_check_method=None,
    )
    flopy.mf6.ModflowPrtoc(tracks, trackcsv_filerecord="ends.csv", track_terminate=True)
    flopy.mf6.ModflowGwfprt(simulation, exgmnamea="flow", exgmnameb="tracks")
    simulation.register_solution_package(flopy.mf6.ModflowEms(simulation), ["tracks"])
