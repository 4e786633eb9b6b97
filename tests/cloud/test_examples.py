"""The templates in `examples/`, as they are, on any cloud."""

import pytest

from .drift_checks import assert_no_drift

needs = pytest.mark.needs


@pytest.mark.parametrize(
    "example",
    [
        *("quota.yaml", "rolling.yaml", "suspend.yaml", "web_tier.yaml"),
        # These name a network by its id, and the zones az1 to az3.
        *(pytest.param(it, marks=needs("sandbox")) for it in ("port.yaml", "autoscaled.yaml")),
        pytest.param("balanced.yaml", marks=needs("load-balancer", "alarming")),
    ],
)
def test_a_fresh_stack_has_no_drift(world, example):
    stack = world.create(example)

    assert stack.status == "CREATE_COMPLETE", stack.reason
    assert_no_drift(stack)
