import json

from django.db import connection

from dashboard import feed
from tests.support.world import hot

PASSWORD = "correct-horse-battery"
CHILD = hot("""
    parameters:
      line: {type: string}
    resources:
      vm:
        type: OS::Nova::Server
        properties: {image: cirros, flavor: m1.tiny, name: {get_param: line}}
    outputs:
      name: {value: {get_attr: [vm, name]}}
""")
PARENT = hot("""
    parameters:
      password: {type: string, hidden: true}
    resources:
      key: {type: OS::Heat::RandomString}
      child:
        type: child.yaml
        properties:
          line: {str_replace: {template: pw-X, params: {X: {get_param: password}}}}
    outputs:
      name: {value: {get_attr: [child, name]}}
      key: {value: {get_resource: key}}
""")


def everything_stored_or_shown(stack):
    stored = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            stored += map(str, cursor.fetchall())
    shown = feed.changes(stack.id, None, feed.sequence(stack.id))
    return "\n".join([*stored, json.dumps(shown)])


def test_a_clouds_error_that_quotes_a_secret_is_masked(world, caplog):
    child = CHILD.replace("image: cirros", "image: {get_param: line}")

    stack = world.create(PARENT, files={"child.yaml": child}, password=PASSWORD)

    assert stack.reason == "child > vm: The cloud has no image '******'."
    assert PASSWORD not in everything_stored_or_shown(stack) + caplog.text


def test_hiding_a_parameter_later_hides_what_was_made_from_it(world):
    files = {"child.yaml": CHILD}
    stack = world.create(PARENT.replace("true", "false"), files=files, password=PASSWORD)

    stack.update(PARENT)

    assert PASSWORD not in everything_stored_or_shown(stack)


def test_a_secret_used_as_a_name_is_not_quoted(world):
    stack = world.create(
        hot("""
        resources: {key: {type: OS::Heat::RandomString}}
        outputs: {odd: {value: {get_attr: [key, {get_resource: key}]}}}
        """)
    )

    assert "has no attribute '******'" in stack.row.outputs["odd"]["error"]
