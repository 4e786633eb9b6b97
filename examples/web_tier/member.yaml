heat_template_version: 2021-04-16
description: One web server.

parameters:
  flavor: {type: string}
  greeting: {type: string}
  session_key: {type: string, hidden: true}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: private
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: {get_param: flavor}
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh
            echo '$greeting' > /var/www/index.html
            echo '$session_key' > /etc/session_key
          params:
            $greeting: {get_param: greeting}
            $session_key: {get_param: session_key}

outputs:
  address:
    value: {get_attr: [port, fixed_ips, 0, ip_address]}
