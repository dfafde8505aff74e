"""A table as spreadsheets export it gives the clean file's numbers, or a message with the cause."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from lowdim.analysis import reading
from lowdim.analysis.errors import InputError
from lowdim.analysis.reading import read

VALUES = np.random.default_rng(0).normal(0, 1000, (30, 3)).round(2)
IDS = [f"{row:03}" for row in range(30)]


def table(separator=",", spell="{:.2f}".format, header=("id", "x", "y", "z")):
    rows = [[name, *map(spell, row)] for name, row in zip(IDS, VALUES, strict=True)]
    return "".join(separator.join(row) + "\n" for row in [header, *rows] if row)


def european(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


def saved(tmp_path, text, name="data.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


def with_line(text, number, line):
    lines = text.splitlines()
    lines.insert(number - 1, line)
    return "\n".join(lines)


SPELLINGS = {
    "clean": table(),
    "byte-order mark": "\ufeff" + table(),
    "windows": table().replace("\n", "\r\n"),
    "old mac": table().replace("\n", "\r"),
    "tabs": table("\t"),
    "aligned": table("   "),
    "padded": table(" , "),
    "decimal comma": table(";").replace(".", ","),
    "thousands points": table(";", european),
    "thousands spaces": table(";", lambda value: european(value).replace(".", "\u00a0")),
    "quoted thousands": table(",", '"{:,.2f}"'.format),
    "quoted decimal comma": table(",", lambda value: f'"{european(value)}"'),
    "exponents": table(",", "{:.6E}".format),
    "minus sign": table().replace("-", "−"),
    "brackets": table(",", lambda value: f"({-value})" if value < 0 else f"{value}"),
    "separator line": "sep=;\n" + table(";"),
    "title": "Run 7, second try\n\n" + table(),
    "padded title": "Run 7,,,\nRows,30,,\n,,,\n" + table(),
    "group names": ",position,,\n" + table(),
    "units": with_line(table(), 2, ",mm,mm,s"),
    "no units": with_line(table(), 2, ",-,-,-"),
    "empty rows": with_line(with_line(table(), 5, ",,,"), 9, "  ") + "\n,,,\n\n",
    "comment": with_line(table(), 7, "# lamp changed"),
    "trailing separator": table().replace("\n", ",\n"),
    "trailing separator in the body": table().replace("\n", ",\n").replace("z,", "z"),
    "totals": table() + "Total,1,2,3\nMean,4,5,6\n",
    "unlabelled totals": table() + ",{:.2f},{:.2f},{:.2f}\n".format(*VALUES.sum(axis=0)),
    "footer": table() + "Exported by the lab\n",
    "no header": table(header=()),
    "numpy header": table(" ", header=("#", "id", "x", "y", "z")),
    "row names of R": table(header=("x", "y", "z")),
    "half numbered columns": table(header=("id", "x", "450", "530")),
    "numbered columns": table(header=("", "0", "1", "2")),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_numbers_and_labels(tmp_path, spelling):
    sample = read(saved(tmp_path, SPELLINGS[spelling]))
    np.testing.assert_array_equal(sample.rows, VALUES)
    assert list(sample.labels) == IDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x,y\n", "No rows of numbers"),
        (with_line(table(), 5, "099,1.5,,2.5"), r"Missing values in row 5 \(column y\)"),
        (with_line(table(), 2, "099,NA,n/a,#N/A"), "Missing values in row 2"),
        (with_line(table(), 2, "099,ca. 3,1.5,2.5"), "'ca. 3' in rows 2"),
        (with_line(table(), 9, "099,#DIV/0!,1.5,2.5"), "'#DIV/0!' in rows 9"),
        (with_line(table(), 9, "id,x,y,z"), "in rows 9"),
        (with_line(table(), 9, "099,1.5,2.5"), "Line 9 has 3 fields"),
        (with_line(table(), 9, "second batch"), "Line 9 has 1 field"),
        (with_line(table(), 9, '"099,1.5,2.5,3.5'), "quote"),
        (table().replace(".", ","), "If commas mark decimals"),
        ("x\n1,5\n2,25\n3,75\n4,5\n", "If commas mark decimals"),
        ("x;y\n1.234;5.678\n2.345;6.789\n", "unclear whether the mark in '1.234'"),
        ("x\ty\n1,234\t5,678\n2,345\t6,789\n", "unclear whether the mark in '1,234'"),
        ("x;y;z\n1,5;2,5;0.5\n3,5;4,5;0.75\n", "'0.5' in line 2, column 'z', does not use"),
        ("x\n#DIV/0!\n1.5\n2.5\n3.5\n", "'#DIV/0!' in rows 2"),
        ("ca. 2,0.5\n1.5,2.5\n3.5,4.5\n5.5,6.5\n", "'ca. 2' in rows 1"),
        ("x,y\n1.5,2.5%\n3.5,4.5%\n", "has a unit"),
        (table(header=("id", "x", "x", "z")), "names repeat"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, text))


def test_options_settle_what_is_ambiguous(tmp_path):
    path = saved(tmp_path, "x;y\n1.234;5.678\n2.345;6.789\n")
    assert read(path, decimal=".").rows[0].tolist() == [1.234, 5.678]
    assert read(path, decimal=",").rows[0].tolist() == [1234, 5678]
    path = saved(tmp_path, "é;y\n1,5;2,5\n3,5;4,5\n", encoding="cp1252")
    with pytest.raises(InputError, match="set the encoding"):
        read(path)
    assert read(path, encoding="cp1252").feature_names == ("é", "y")


def test_wavelengths_name_the_columns_unless_told_otherwise(tmp_path):
    spectra = np.random.default_rng(1).random((20, 12))
    pd.DataFrame(spectra, columns=400.5 + 2.1 * np.arange(12)).to_csv(
        tmp_path / "a.csv", index=False
    )
    sample = read(tmp_path / "a.csv")
    np.testing.assert_array_equal(sample.rows, spectra)
    assert "Line 1 names the columns" in sample.notes[0]
    assert read(tmp_path / "a.csv", header_line=0).n_points == 21


def test_a_last_row_of_a_class_called_average_is_kept(tmp_path):
    frame = pd.DataFrame(VALUES, columns=list("xyz")).assign(grade=["good", "average"] * 15)
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert read(tmp_path / "a.csv").n_points == 30


def test_ids_are_compared_as_text(tmp_path):
    rows = [f"{name},{x},{y}" for name, (x, y, _) in zip(["1.1", "1.10"] * 15, VALUES, strict=True)]
    sample = read(saved(tmp_path, "\n".join(["well,x,y", *rows])), id_column="well")
    assert list(sample.labels) == ["1.1", "1.10"]
    np.testing.assert_array_equal(sample.views()[1], VALUES[1::2, :2])


def test_binary_formats_give_the_same_views(tmp_path):
    views = VALUES.reshape(10, 3, 3)
    np.save(tmp_path / "a.npy", views)
    np.savez(tmp_path / "a.npz", views=views, labels=np.arange(10))
    array = xr.DataArray(views, dims=("point", "replicate", "band"), name="views")
    array.transpose("band", "replicate", "point").to_netcdf(tmp_path / "a.nc")
    ids = np.repeat(IDS[:10], 3)
    pd.DataFrame(VALUES, columns=list("xyz")).assign(key=ids).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"key": ids, "vector": list(VALUES)}).to_parquet(tmp_path / "b.parquet")
    for path in tmp_path.iterdir():
        sample = read(path, id_column="key" if path.suffix == ".parquet" else None)
        np.testing.assert_array_equal(sample.views(), views)


def test_netcdf_stays_on_disk_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_BLOCK_BYTES", 240)
    xr.Dataset({"a": (("point", "band"), VALUES)}).to_netcdf(tmp_path / "a.nc")
    assert reading._open_netcdf(tmp_path / "a.nc", None)[0].chunks == ((10, 10, 10), (3,))
    assert hasattr(read(tmp_path / "a.nc").rows, "dask")


def test_several_arrays_need_a_name(tmp_path):
    np.savez(tmp_path / "a.npz", train=VALUES, test=VALUES[:5])
    with pytest.raises(InputError, match=r"train \(30, 3\), test \(5, 3\)"):
        read(tmp_path / "a.npz")
    assert read(tmp_path / "a.npz", variable="test").n_points == 5


class Tripwire:
    """Creates a file if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(tmp_path):
    objects = np.array([[Tripwire(tmp_path / "sprung")]] * 2)
    np.save(tmp_path / "a.npy", objects)
    np.savez(tmp_path / "a.npz", objects)
    for name in ("b.npy", "b.npz", "b.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps(objects))
    for path in sorted(tmp_path.iterdir()):
        with pytest.raises(InputError):
            read(path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.nc", "a.parquet", "a.xlsx"])
@pytest.mark.parametrize("content", ["", "x,y\n1.5,2.5\n"])
def test_a_file_of_another_kind_is_refused_in_one_line(tmp_path, name, content):
    with pytest.raises(InputError, match=name) as refusal:
        read(saved(tmp_path, content, name))
    assert "\n" not in str(refusal.value)


def test_size_limits_are_checked_before_reading(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TEXT_BYTES", 10)
    monkeypatch.setattr(reading, "MAX_LOADED_VALUES", 10)
    np.savez(tmp_path / "a.npz", VALUES)
    pd.DataFrame(VALUES, columns=list("xyz")).to_parquet(tmp_path / "a.parquet")
    for path in (saved(tmp_path, table()), tmp_path / "a.npz", tmp_path / "a.parquet"):
        with pytest.raises(InputError, match="limit"):
            read(path)


def test_unicode_text_is_read_by_its_byte_order_mark(tmp_path):
    path = saved(tmp_path, table("\t"), "data.txt", "utf-16")
    np.testing.assert_array_equal(read(path).rows, VALUES)
