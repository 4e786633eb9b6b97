"""Six stacks in different kinds of trouble, made through Heat's API and the sandbox's."""

from .world import hot

SHOP = hot("""
    description: A group of web servers.
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 1
          resource:
            type: OS::Nova::Server
            properties: {image: cirros, flavor: m1.tiny}
      grow:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
      worker:
        type: OS::Heat::ResourceGroup
        properties:
          count: 2
          resource_def: {type: OS::Heat::None}
""")
SERVER = hot("""
    parameters:
      flavor: {type: string, default: m1.tiny}
      fault: {type: json, default: {}}
    resources:
      server:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: {get_param: flavor}
          flavor_update_policy: REPLACE
          metadata: {get_param: fault}
""")
NOTHING = hot("resources: {note: {type: OS::Heat::None}}")
NO_HOST = {"fault": {"sandbox_fail": "No valid host was found."}}
HOOK = {"resource_registry": {"resources": {"note": {"hooks": "pre-create"}}}}

WORST_FIRST = {
    "billing": ("Failed", "No valid host was found", "Retry"),
    "mail": ("Unhealthy", "server is marked unhealthy", "Repair"),
    "database": ("Waits for a person", "note waits for its pre-create hook", "Decide"),
    "checkout": ("Rolled back", "No valid host was found", "Update"),
    "reports": ("Drifted", "server was found stopped", "Repair"),
    "shop": ("At its maximum", "web was asked to grow past its maximum of 1", "Raise the maximum"),
}
"""Each stack's condition, a part of its cause, and the action that helps."""


def cause_troubles(ask, stacks, settle):
    """`ask` sends a request, `stacks` is the API's path, and `settle` waits for a stack to rest."""

    def create(name, template, **fields):
        body = {"stack_name": name, "template": template, "tags": f"prod,team-{name}", **fields}
        return f"{stacks}/{name}/{ask('POST', stacks, body)['stack']['id']}"

    made = {it: create(it, SERVER) for it in ("mail", "checkout", "reports")}
    made["billing"] = create("billing", SERVER, parameters=NO_HOST)
    made["shop"] = create("shop", SHOP)
    for stack in made.values():
        settle(stack)

    ask("PATCH", f"{made['mail']}/resources/server", {"mark_unhealthy": True})
    release = {"parameters": NO_HOST | {"flavor": "m1.small"}, "disable_rollback": False}
    ask("PATCH", made["checkout"], release)
    settle(made["checkout"])
    ask("POST", f"{made['shop']}/resources/grow/signal")
    server = ask("GET", f"{made['reports']}/resources/server")["resource"]["physical_resource_id"]
    ask("POST", f"/sandbox/compute/v2.1/servers/{server}/action", {"os-stop": None})
    made["database"] = create("database", NOTHING, environment=HOOK)
    return made
