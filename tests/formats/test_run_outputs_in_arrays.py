import h5py
import netCDF4
import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.formats.run_outputs import Selection, read_outputs

CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
# A square array, whose dimensions only their names can tell apart.
HEADS = [[1.0, 2.0], [3.0, 4.0]]
BY_SITE = Selection("head", ("w2", "deep"), "well", "time", (0.5, 1))


def read(path, selection):
    return read_outputs(path, [selection], False)[0].tolist()


def netcdf(folder, kind="NETCDF4", length=None):
    with netCDF4.Dataset(path := folder / "out.nc", "w", format=kind) as file:
        file.title = "heads"
        for name, size in (("time", length), ("well", 2), ("letter", 5)):
            file.createDimension(name, size)
        letters = np.array(["deep", "W2"], "S5").view("S1").reshape(2, 5)
        file.createVariable("well", "S1", ("well", "letter"))[:] = letters
        file.createVariable("time", "i2", ("time",))[:] = [0, 1]
        file.createVariable("mass", "f4")[...] = 7
        file.createVariable("partial", "f4", ("time",))[0] = 1
        file.createVariable("head", "f8", ("time", "well"))[:] = HEADS
        file["head"].units = "m"
    return path


@pytest.fixture
def hdf5(tmp_path):
    with h5py.File(path := tmp_path / "out.h5", "w") as file:
        file["head"], file["time"], file["well"] = HEADS, [0, 1], ["deep", "W2"]
        for dimension, name in enumerate(("time", "well")):
            file[name].make_scale()
            file["head"].dims[dimension].attach_scale(file[name])
        file["flow/z"], file["mass"], file["nan"] = np.arange(12).reshape(3, 4), 7, [1, np.nan]
        file["packed"] = np.int16([4, -99])
        file["packed"].attrs.update(scale_factor=0.5, add_offset=1, _FillValue=-99)
        file.create_dataset("partial", (2,), "f4", fillvalue=-9.9)[0] = 1
        file.create_dataset("unwritten", (2,), "f8")
        file.create_dataset("half", (4,), "f8", chunks=(2,))[:2] = [0, 1]
    return path


@pytest.mark.parametrize("kind", [*CLASSIC, "NETCDF4"])
def test_netcdf_is_read_by_the_names_of_its_dimensions(tmp_path, kind):
    path = netcdf(tmp_path, kind)
    assert read(path, BY_SITE) == [[3, 4], [2, 3]]
    assert read(path, Selection("head[-1, ::-1]", at=(0, 1))) == [[4, 3]]
    assert read(path, Selection("head[:, 1]", axis="time", at=(0.5,))) == [[3]]
    assert read(path, Selection("mass")) == [[7]]
    assert read(path, Selection("partial", axis="time", at=(0,))) == [[1]]


def test_netcdf_groups_and_strings_are_read(tmp_path):
    with netCDF4.Dataset(path := netcdf(tmp_path), "a") as file:
        file.createVariable("/flow/names", str, ("well",))[:] = np.array(["a", "b"], object)
        file.createVariable("/flow/rate", "f8", ("well",))[:] = [5, 6]
    assert read(path, Selection("flow/rate", ("b",), "flow/names")) == [[6]]


@pytest.mark.parametrize("length", [None, 2])
@pytest.mark.parametrize("kind", [*CLASSIC, "NETCDF4"])
def test_a_cut_netcdf_file_is_refused(tmp_path, kind, length):
    content = (path := netcdf(tmp_path, kind, length)).read_bytes()
    assert read(path, Selection("mass")) == [[7]]
    for size in (2, 30, len(content) // 2, len(content) - 1):
        path.write_bytes(content[:size])
        with pytest.raises(InputError, match=r"out\.nc: not a complete netCDF file"):
            read(path, Selection("mass"))


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        (Selection("partial[-1]"), "fill value"),
        (Selection("partial", axis="time", at=(0.5,)), r"position \[1\]: a fill value"),
        (Selection("head[0]", axis="time", at=(0.5,)), "runs along no dimension"),
        (Selection("head[0, 0, 0]"), "at most 2 indices"),
        (Selection("heat"), "did you mean 'head'"),
        (Selection("well"), "does not hold real numbers"),
    ],
)
def test_netcdf_and_hdf5_refuse_the_same_faults(tmp_path, hdf5, selection, message):
    for path in (netcdf(tmp_path), hdf5):
        with pytest.raises(InputError, match=message):
            read(path, selection)


def test_hdf5_is_read_by_its_scales_and_indices(hdf5):
    assert read(hdf5, BY_SITE) == [[3, 4], [2, 3]]
    assert read(hdf5, Selection("/flow/z[-1, ::-2]", at=(0, 1))) == [[11, 9]]
    assert read(hdf5, Selection("mass")) == [[7]]
    assert read(hdf5, Selection("packed[0]")) == [[3]]
    assert read(hdf5, Selection("half[:2]", at=(0, 1))) == [[0, 1]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("packed[1]", "fill value"),
        ("nan[1]", "NaN"),
        ("unwritten[0]", "never written"),
        ("half[-1]", "fill value"),
        ("flow", "is a group"),
        ("mass/x", "not a group"),
    ],
)
def test_hdf5_without_a_value_is_refused(hdf5, name, message):
    with pytest.raises(InputError, match=message):
        read(hdf5, Selection(name))


def test_a_cut_hdf5_file_is_refused(hdf5):
    hdf5.write_bytes(hdf5.read_bytes()[:-8])
    with pytest.raises(InputError, match="not a complete HDF5 file"):
        read(hdf5, Selection("mass"))
