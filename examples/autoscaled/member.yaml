heat_template_version: 2021-04-16
description: One web server, and its place in the pool.

parameters:
  pool: {type: string}
  network: {type: string}
  subnet: {type: string}
  release: {type: string}
  zone: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      availability_zone: {get_param: zone}
      networks: [{subnet: {get_param: subnet}}]
      user_data_format: RAW
      user_data:
        list_join: ["", ["#!/bin/sh\necho start release ", {get_param: release}]]
      metadata:
        sandbox_app: {get_param: release}
  member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_attr: [server, networks, {get_param: network}, 0]}
      protocol_port: 80
