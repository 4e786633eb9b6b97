heat_template_version: 2021-04-16

parameters:
  currency: {type: string, default: none}

resources:
  pin: {type: OS::Heat::RandomString}

outputs:
  currency: {value: {get_param: currency}}
