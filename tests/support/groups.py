"""A scaling group `web`, with the policies `up` and `down`."""

from .templates import of, ref, server, template

GROUP = "Heat::AutoScalingGroup"


def bare(**properties):
    return {key: server(**properties)[key] for key in ("type", "properties")}


def scaling(resource, **properties):
    def policy(step):
        by = {"adjustment_type": "change_in_capacity", "scaling_adjustment": step}
        return of("Heat::ScalingPolicy", auto_scaling_group_id=ref("web"), **by)

    group = of(GROUP, **{"min_size": 1, "max_size": 20, "resource": resource} | properties)
    return template(web=group, up=policy(1), down=policy(-1))


def signal(stack, *policies):
    for policy in policies:
        stack.signal(policy)
        stack.world.settle()
