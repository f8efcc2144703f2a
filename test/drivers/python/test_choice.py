import flag_linalg as fl
import numpy as np
import pytest
from matrices import assert_close, definite, well_conditioned

# What is compared, its input, and NumPy's result.
PROBLEMS = {
    "cholesky": (fl.cholesky, definite((40, 40)), np.linalg.cholesky),
    "lu": (fl.inv, well_conditioned((40, 40)), np.linalg.inv),
    "qr": (
        lambda a, **choice: abs(fl.qr(a, "r", **choice)),
        well_conditioned((90, 20)),
        lambda a: abs(np.linalg.qr(a, "r")),
    ),
}


@pytest.mark.parametrize("strategy", ["device", "imp1", "imp2"])
@pytest.mark.parametrize("name", PROBLEMS)
def test_every_variant(place, name, strategy):
    function, a, reference = PROBLEMS[name]
    for variant in [None, *fl.variants()[name]]:
        result = place.call(function, a, variant=variant, block_size=8, strategy=strategy)
        assert_close(result, reference(a))


def test_each_choice_is_followed():
    """It rounds in its own way, and leaves later calls alone."""
    a = definite((40, 40))
    before = fl.cholesky(a)
    choices = [
        {},
        {"block_size": 8},
        {"block_size": 8, "variant": "blk_var1"},
        {"block_size": 8, "strategy": "imp1"},
    ]
    assert len({fl.cholesky(a, **choice).tobytes() for choice in choices}) == len(choices)
    np.testing.assert_array_equal(fl.cholesky(a), before)


@pytest.mark.parametrize("strategy", ["device", "imp1", "imp2"])
def test_a_variant_counts_columns_in_the_whole_matrix(place, strategy):
    a = definite((40, 40))
    a[30, 30] = -1
    with pytest.raises(fl.LinAlgError, match="column 31"):
        place.call(fl.cholesky, a, variant="blk_var2", block_size=8, strategy=strategy)
