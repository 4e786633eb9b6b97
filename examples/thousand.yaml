heat_template_version: 2021-04-16
description: A group of a thousand random strings, to see how a large stack feels.

parameters:
  size: {type: number, default: 1000}

resources:
  strings:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 0
      max_size: 10000
      desired_capacity: {get_param: size}
      resource: {type: OS::Heat::RandomString}

outputs:
  size:
    value: {get_attr: [strings, current_size]}
