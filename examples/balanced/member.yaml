heat_template_version: 2021-04-16
description: One web server, and its place in the pool.

parameters:
  pool: {type: string}
  subnet: {type: string}
  group: {type: string}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: private
      fixed_ips: [{subnet: {get_param: subnet}}]
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{port: {get_resource: port}}]
      metadata:
        metering.server_group: {get_param: group}  # the alarms find it by this
  member:
    type: OS::Octavia::PoolMember
    depends_on: server
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_attr: [port, fixed_ips, 0, ip_address]}
      protocol_port: 80
