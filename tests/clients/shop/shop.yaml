heat_template_version: 2021-04-16
description: A stack of many files, which a client has to gather.

parameters:
  owner: {type: string}
  greeting: {type: string, default: Hello}
  tills: {type: number, default: 1}

resources:
  door:
    type: lib/door.yaml
    properties:
      greeting: {get_param: greeting}
  checkout:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: tills}
      resource_def: {type: Shop::Till}

outputs:
  sign:
    value: {list_join: [" ", [{get_attr: [door, sign]}, {get_param: owner}]]}
  currencies:
    value: {get_attr: [checkout, currency]}
