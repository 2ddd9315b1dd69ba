import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth.table import read_table

CLEAN = "label,f1,f2\niy,270.5,2290\nae,660.25,-1720\n"
EXPECTED = {"label": ["iy", "ae"], "f1": [270.5, 660.25], "f2": [2290, -1720]}


def saved(folder, text, name="table.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "   ").replace("\n", " \n\n  ").replace(".", ","),
        "Vowels of one speaker\n\n" + CLEAN.replace(",", " "),
        '"label" "f1" "f2"\n"1" "iy" 270.5 2290\n"2" "ae" 660.25 -1720\n',
        "# " + CLEAN.replace(",", " "),
        "# " + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Vowels of 2024,,\n,,\n" + CLEAN,
        "Vowels\nSpeaker,12\n\n" + CLEAN,
        CLEAN.replace("\n", ",\n\n,,,\n"),
        'label,f1,f2\niy,"270,5",2290\nae,"660,25",−1720\n',
        "label;f1;f2\niy;270,5;2.290\nae;660,25;-1.720\n",
        'label,f1,f2\niy,270.5,"2,290"\nae,660.25,"-1,720"\n',
        ",label,f1,f2\n0,iy,270.5,2290\n1,ae,660.25,-1720\n",
    ],
)
def test_tables_as_they_are_saved_read_alike(tmp_path, text):
    assert read_table(saved(tmp_path, text)).to_dict("list") == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5,2\n3,4\n", {"column 1": [1.5, 3], "column 2": [2, 4]}),
        ("a,2\nb,4\n", {"column 1": ["a", "b"], "column 2": [2, 4]}),
        ("0,1\n1.5,2.5\n3.5,4.5\n", {"0": [1.5, 3.5], "1": [2.5, 4.5]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("# Bird: G402\n# Day: 60\nx\n1\n2\n3\n", {"x": [1, 2, 3]}),
        ("Title\n\nx\n1\n\n2\n", {"x": [1, 2]}),
        ("# Title\ncall\ntet\n", {"call": ["tet"]}),
        ("call\n\ntet\nstack\n", {"call": ["tet", "stack"]}),
        ('x\n1\n""\n2\n', {"x": [1, np.nan, 2]}),
        ("x,y\n,2\nNA,NA\n3,4\n", {"x": [np.nan, np.nan, 3], "y": [2, np.nan, 4]}),
        ("call\ntype 1\ntype 2", {"call": ["type 1", "type 2"]}),
        ("call type\nlong call\nshort call", {"call type": ["long call", "short call"]}),
        ("1.5e+00 2e-01\n3e+00 4e+00\n", {"column 1": [1.5, 3], "column 2": [0.2, 4]}),
        ("F1 in Hz\n270\n660\n", {"F1 in Hz": [270, 660]}),
        ("1,2\n3,4\n", {"column 1": [1, 3], "column 2": [2, 4]}),
        ("call\nNone\n1\ntet\n", {"call": ["None", "1", "tet"]}),
    ],
)
def test_headerless_and_narrow_tables(tmp_path, text, expected):
    table = read_table(saved(tmp_path, text))
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected), check_dtype=False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a;b\n1.234;2\n5.678;3\n", "'1.234' is ambiguous"),
        ('a,b\n"1,234",2\n"5,678",3\n', "'1,234' is ambiguous"),
        ("a;b\n1.5;2,5\n2.5;3,5\n", "decimal mark"),
        ("a,b\n#DIV/0!,1\n1.5,2\n2.5,3\n3.5,4\n", "'#DIV/0!' in data row 1"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "no name"),
        ("a,b\n0.5 s,1\n1 s,2\n", "no unit"),
        ("a,b\nx,1\ny,2\nTotal,3\n", "'Total', is no event"),
        (",a,b\n0,?,1\n1,1.5,2\n2,2.5,3\n3,3.5,4\n", "in data row 1"),
        ("hz\n1 234\n2 290\n", "unequal numbers of cells"),
        ("a,a\n1,2\n", "two columns"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "unequal numbers of cells"),
        pytest.param("a,b\n" + "1,2\n" * 400 + "1,2,3\n", "more cells", id="a long row"),
    ],
)
def test_a_doubtful_table_gets_a_message(tmp_path, text, cause):
    with pytest.raises(ValueError, match=rf"table\.csv: .*{cause}"):
        read_table(saved(tmp_path, text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named(tmp_path, encoding):
    with pytest.raises(ValueError, match="UTF-8"):
        read_table(saved(tmp_path, "é,b\n1,2\n", encoding=encoding))


@given(
    st.integers(0, 999), st.integers(1, 4), st.sampled_from([",.", ";,", "\t,", "\t.", ";.", " ."])
)
def test_what_pandas_writes_is_read_back(tmp_path_factory, seed, width, dialect):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(0, 1000, (20, width))).add_prefix("x")
    table.iloc[rng.integers(20), 0] = np.nan
    path = tmp_path_factory.mktemp("tables") / "table.csv"
    table.to_csv(
        path, sep=dialect[0], decimal=dialect[1], na_rep="NA" * (dialect[0] == " "), index=False
    )
    pd.testing.assert_frame_equal(read_table(path), table)
