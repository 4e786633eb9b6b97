heat_template_version: 2021-04-16
description: A web tier that follows its load. Turn up the traffic on the sandbox's page.

parameters:
  release:
    type: string
    label: Release
    description: In the sandbox, the releases "broken" and "faulty" do not work.
    default: v1
  network:
    type: string
    label: Network name
    default: private
  subnet:
    type: string
    label: Subnet
    default: private-subnet
  zones:
    type: comma_delimited_list
    label: Availability zones
    default: az1,az2,az3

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

  # The times below are short, to suit a demonstration. Give a real service minutes.
  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 2
      max_size: 9
      zones: {get_param: zones}
      drain: 10
      rolling_updates:
        min_in_service: 1
        canary: {bake: 30}
      resource:
        type: autoscaled/member.yaml
        properties:
          pool: {get_resource: pool}
          network: {get_param: network}
          subnet: {get_param: subnet}
          release: {get_param: release}
          zone: "%zone%"
  follow:
    type: Hearth::Scaling::Target
    properties:
      group: {get_resource: web}
      listener: {get_resource: listener}
      per_member: 80
      scale_in_after: 30
  health:
    type: Hearth::Scaling::Health
    properties:
      group: {get_resource: web}
      pool: {get_resource: pool}
      grace: 30

outputs:
  address:
    description: Where the load balancer listens.
    value: {get_attr: [balancer, vip_address]}
