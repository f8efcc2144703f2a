import re

import flag_linalg as fl


def test_version():
    assert re.fullmatch(r"\d+\.\d+\.\d+", fl.version())
