heat_template_version: 2021-04-16

parameters:
  greeting: {type: string}

resources:
  sign:
    type: OS::Heat::Value
    properties:
      value:
        str_replace:
          template: {get_file: ../sign.txt}
          params: {$greeting: {get_param: greeting}, "\n": ""}

outputs:
  sign: {value: {get_attr: [sign, value]}}
