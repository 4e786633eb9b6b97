import pytest
from django.db import OperationalError, connection

from ..support.world import hot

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
