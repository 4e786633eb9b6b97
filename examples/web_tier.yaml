heat_template_version: 2021-04-16
description: An autoscaling web tier. Each member is a child template with a port and a server.

parameter_groups:
  - label: Capacity
    parameters: [size, flavor]

parameters:
  size:
    type: number
    label: Web servers
    default: 3
    constraints:
      - range: {min: 1, max: 8}
  flavor:
    type: string
    label: Flavor
    description: A change resizes the servers in place.
    default: m1.tiny
    constraints:
      - allowed_values: [m1.tiny, m1.small, m1.medium]
  greeting:
    type: string
    label: Greeting
    description: It goes into the user data, so a change replaces the servers.
    default: Hello from Hearth

resources:
  session_key:
    type: OS::Heat::RandomString
  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 8
      desired_capacity: {get_param: size}
      resource:
        type: web_tier/member.yaml
        properties:
          flavor: {get_param: flavor}
          greeting: {get_param: greeting}
          session_key: {get_attr: [session_key, value]}
  scale_out:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1
      cooldown: 10
  scale_in:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: -1
      cooldown: 10

outputs:
  addresses:
    description: Where the members listen.
    value: {list_join: [", ", {get_attr: [web, outputs_list, address]}]}
  scale_out_url:
    description: A POST to this address adds a member.
    value: {get_attr: [scale_out, alarm_url]}
