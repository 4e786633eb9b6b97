heat_template_version: 2021-04-16
description: Four numbered servers that are made in pairs, and changed without dropping below three.

parameters:
  flavor:
    type: string
    description: A change resizes the servers in batches.
    default: m1.tiny
    constraints:
      - custom_constraint: nova.flavor
  release:
    type: string
    description: It goes into the cloud-config, so a change replaces the servers in batches.
    default: "1.10"
  remove:
    type: comma_delimited_list
    description: Members to swap for new ones, such as 1.
    default: []

resources:
  boot:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        write_files:
          - {path: /etc/release, content: {get_param: release}}
  nodes:
    type: OS::Heat::ResourceGroup
    update_policy:
      batch_create: {max_batch_size: 2}
      rolling_update: {max_batch_size: 2, min_in_service: 3, pause_time: 2}
    properties:
      count: 4
      removal_policies: [{resource_list: {get_param: remove}}]
      resource_def:
        type: OS::Nova::Server
        properties:
          name: node-%index%
          image: cirros
          flavor: {get_param: flavor}
          networks: [{network: private}]
          user_data_format: RAW
          user_data: {get_resource: boot}

outputs:
  addresses:
    value: {get_attr: [nodes, attributes, networks, private, 0]}
