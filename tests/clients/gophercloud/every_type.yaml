heat_template_version: 2021-04-16
description: Parameters of every type.

# No parameter_groups: gophercloud declares a map for the list that Heat's API gives.
parameters:
  text: {type: string, constraints: [{length: {min: 1}}]}
  count: {type: number, constraints: [{range: {min: 1, max: 5}}]}
  ratio: {type: number, default: 0.5}
  switch: {type: boolean}
  names: {type: comma_delimited_list}
  settings: {type: json}
  rows: {type: json, default: [1, two]}
  password: {type: string, hidden: true}

resources:
  note:
    type: OS::Heat::Value
    metadata: {purpose: to be read}
    properties:
      value: {get_param: settings}
  keys:
    type: OS::Heat::ResourceGroup
    depends_on: note
    properties:
      count: {get_param: count}
      resource_def: {type: OS::Heat::RandomString}

outputs:
  settings: {value: {get_attr: [note, value]}}
