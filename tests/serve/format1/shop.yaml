heat_template_version: 2021-04-16
parameters:
  password: {type: string, hidden: true}
  key_name: {type: string, hidden: true}
  release: {type: string}
resources:
  token: {type: OS::Heat::RandomString}
  key:
    type: OS::Nova::KeyPair
    properties: {name: {get_param: key_name}, save_private_key: true}
  database:
    type: database.yaml
    properties: {password: {get_param: password}, key_name: {get_resource: key}}
  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 3
      max_size: 5
      rolling_updates: {max_batch_size: 1}
      resource:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: m1.tiny
          networks: [{network: private}]
          user_data_format: RAW
          user_data: {get_param: release}
  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1
outputs:
  token: {value: {get_attr: [token, value]}}
  private_key: {value: {get_attr: [key, private_key]}}
  password: {value: {get_attr: [database, password]}}
  alarm_url: {value: {get_attr: [grow, alarm_url]}}
