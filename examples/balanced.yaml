heat_template_version: 2021-04-16
description: A load balancer before an autoscaling web tier. Fire its alarms on the sandbox's page.

parameters:
  size:
    type: number
    label: Web servers
    default: 2
    constraints:
      - range: {min: 1, max: 6}
  subnet:
    type: string
    label: Subnet
    default: private-subnet

resources:
  balancer:
    type: OS::Octavia::LoadBalancer
    properties:
      vip_subnet: {get_param: subnet}
  listener:
    type: OS::Octavia::Listener
    properties:
      loadbalancer: {get_resource: balancer}
      protocol: HTTP
      protocol_port: 80
  pool:
    type: OS::Octavia::Pool
    properties:
      listener: {get_resource: listener}
      protocol: HTTP
      lb_algorithm: ROUND_ROBIN
  monitor:
    type: OS::Octavia::HealthMonitor
    properties:
      pool: {get_resource: pool}
      type: HTTP
      delay: 5
      timeout: 3
      max_retries: 3
  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 6
      desired_capacity: {get_param: size}
      resource:
        type: balanced/member.yaml
        properties:
          pool: {get_resource: pool}
          subnet: {get_param: subnet}
          group: {get_param: "OS::stack_id"}
  scale_out:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1
  scale_in:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: -1
  busy:
    type: OS::Aodh::GnocchiAggregationByResourcesAlarm
    properties:
      description: CPU above 80% for five minutes
      metric: cpu
      resource_type: instance
      query:
        str_replace:
          template: '{"=": {"server_group": "$group"}}'
          params: {$group: {get_param: "OS::stack_id"}}
      aggregation_method: rate:mean
      granularity: 300
      comparison_operator: gt
      threshold: 240000000000  # nanoseconds of CPU time in each period
      alarm_actions: [{get_attr: [scale_out, alarm_url]}]
  idle:
    type: OS::Aodh::GnocchiAggregationByResourcesAlarm
    properties:
      description: CPU below 20% for five minutes
      metric: cpu
      resource_type: instance
      query:
        str_replace:
          template: '{"=": {"server_group": "$group"}}'
          params: {$group: {get_param: "OS::stack_id"}}
      aggregation_method: rate:mean
      granularity: 300
      comparison_operator: lt
      threshold: 60000000000
      alarm_actions: [{get_attr: [scale_in, alarm_url]}]

outputs:
  address:
    description: Where the load balancer listens.
    value: {get_attr: [balancer, vip_address]}
