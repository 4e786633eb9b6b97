from contextlib import suppress

import pytest
from django.db import OperationalError, connection

from orchestrator.engine.apply.runner import MOST_OUTAGES
from tests.support.world import hot

SERVER = hot("""
    resources:
      server:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: m1.tiny
          user_data_format: RAW
          user_data: 11111111-1111-4111-8111-111111111111  # looked up, as it may be a config's id
""")


def test_a_resource_does_not_fail_because_the_database_was_away_during_its_step(world):
    def lose_the_connection(execute, sql, *rest):
        if "softwareconfig" in sql:
            raise OperationalError("the connection is lost")
        return execute(sql, *rest)

    stack = world.start(SERVER)
    with connection.execute_wrapper(lose_the_connection), pytest.raises(OperationalError):
        world.settle()
    world.settle()

    assert stack.status == "CREATE_COMPLETE"


def test_a_statement_that_can_never_succeed_fails_the_stack_and_is_not_repeated(world):
    def spoil(execute, sql, *rest):
        if "softwareconfig" in sql:
            sql = f"SELECT {'1, ' * 3000}1 FROM ({sql}) AS it"  # more columns than either allows
        return execute(sql, *rest)

    stack = world.start(SERVER)
    with connection.execute_wrapper(spoil):
        world.settle()

    assert stack.status == "CREATE_FAILED"
    assert "StatementRefused" in stack.reason


def test_a_statement_that_always_times_out_while_others_succeed_is_given_up_on(world):
    def time_out(execute, sql, *rest):
        if "softwareconfig" in sql:
            raise OperationalError("canceling statement due to statement timeout")
        return execute(sql, *rest)

    stack = world.start(SERVER)
    with connection.execute_wrapper(time_out):
        for _ in range(MOST_OUTAGES):
            with suppress(OperationalError):
                world.settle()

    assert stack.status == "CREATE_FAILED"
