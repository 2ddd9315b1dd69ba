import sys

import pytest

from birdsong.files.code import code_digest, find_code


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "lab_folder").mkdir()
    yield tmp_path
    forget()


def forget():
    for name in [name for name in sys.modules if name.startswith("lab_")]:
        del sys.modules[name]


@pytest.mark.parametrize(
    "imports",
    [
        "from lab_values import RATE",
        "from lab_values import *",
        "if True:\n    from lab_values import RATE",
        "try:\n    from .lab_values import RATE\nexcept ImportError:\n    from lab_values import *",
        "import lab_values\nfrom lab_relay import RATE",
        "import lab_folder.values\nRATE = lab_folder.values.RATE",
    ],
)
def test_an_edit_to_an_imported_constant_is_noticed_and_used(lab, imports):
    (lab / "lab_rule.py").write_text(f"{imports}\ndef rate():\n    return RATE")
    (lab / "lab_relay.py").write_text("from lab_values import RATE")
    digests = []
    for rate in (1, 2, 1):
        for name in ("lab_values.py", "lab_folder/values.py"):
            (lab / name).write_text(f"RATE = {rate}")
        code = find_code("lab_rule:rate")
        assert code() == rate
        digests.append(code_digest(code))
    assert digests[0] == digests[2] != digests[1]


def test_a_constant_counts_by_its_value_and_not_by_where_it_lies_in_memory(lab):
    (lab / "lab_rule.py").write_text("from lab_values import RATE, WAYS\nclass Rule: ...")
    (lab / "lab_values.py").write_text(
        "import numpy as np\nRATE = np.loadtxt('rates.txt')\nWAYS = {'up': lambda: 1}"
    )
    rules = {}
    for rate in (1, 2, 1):
        (lab / "rates.txt").write_text("0\n" * 999 + f"{rate}\n" + "0\n" * 999)
        forget()
        rule = find_code("lab_rule:Rule")
        rules[sys.modules["lab_values"]] = code_digest(rule)
    first, second, third = rules.values()
    assert first == third != second
