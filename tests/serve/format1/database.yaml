heat_template_version: 2021-04-16
parameters:
  password: {type: string, hidden: true}
  key_name: {type: string}
resources:
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      key_name: {get_param: key_name}
      networks: [{network: private}]
      user_data_format: RAW
      user_data: {get_param: password}
  disk: {type: OS::Cinder::Volume, properties: {size: 1}}
  attachment:
    type: OS::Cinder::VolumeAttachment
    properties: {instance_uuid: {get_resource: server}, volume_id: {get_resource: disk}}
outputs:
  password: {value: {get_param: password}}
