group-count-with-a-fraction:
  template: |
    resources: {g: {type: OS::Heat::ResourceGroup, properties: {count: 1.5, resource_def: {type: OS::Heat::None}}}}
    outputs: {o: {value: {yaql: {expression: $.data.len(), data: {get_attr: [g, refs]}}}}}
scaling-member-with-depends-on:
  template: |
    resources: {g: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 1, max_size: 1, resource: {type: OS::Heat::None, depends_on: n}}}, n: {type: OS::Heat::None}}
scaling-member-with-unknown-key:
  template: |
    resources: {g: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 1, max_size: 1, resource: {type: OS::Heat::None, name: n}}}}
group-member-evaluated-twice:
  template: |
    parameters: {d: {type: json, default: {value: {list_join: ['-', [a, '%index%']]}}}}
    resources: {g: {type: OS::Heat::ResourceGroup, properties: {count: 1, resource_def: {type: OS::Heat::Value, properties: {get_param: d}}}}}
    outputs: {o: {value: {get_attr: [g, value]}}}
group-missing-member-in-property:
  template: |
    resources: {g: {type: OS::Heat::ResourceGroup, properties: {count: 0, resource_def: {type: OS::Heat::Value, properties: {value: 1}}}}, v: {type: OS::Heat::Value, properties: {value: {get_attr: [g, resource.0.value]}}}}
find-in-map-with-numbers:
  template: |
    HeatTemplateFormatVersion: '2012-12-12'
    Parameters: {n: {Type: Number, Default: 32}}
    Mappings: {m: {'32': {a: x}}, l: {k: [p, q]}}
    Outputs: {o: {Value: {'Fn::FindInMap': [m, {Ref: n}, a]}}, p: {Value: {'Fn::FindInMap': [l, k, 1]}}}
registry-name-like-a-json-file:
  template: |
    resources: {a: {type: Acme::Config.json}}
  environments:
  - 'resource_registry: {Acme::Config.json: OS::Heat::None}'
yaql-sets-and-groups:
  template: |
    outputs: {a: {value: {yaql: {expression: 'dict($.data.select([$, $]))', data: [1, 2]}}}, b: {value: {yaql: {expression: '$.data.toSet()', data: [10, 9]}}}, c: {value: {yaql: {expression: '$.data.groupBy($.k, $.v, $.len())', data: [{k: a, v: 1}]}}}, d: {value: {yaql: {expression: '$.data.groupBy($.k, $.v, [$[0], $[1].len()])', data: [{k: a, v: 1}]}}}, e: {value: {yaql: {expression: '$.data.items()', data: {a: 1}}}}}
resource-name-with-no-break-space:
  template: |
    resources: {"a\u00a0b": {type: OS::Heat::None}}
stack-with-list-for-a-string:
  template: |
    resources: {c: {type: OS::Heat::Stack, properties: {template: {get_file: c.yaml}, parameters: {s: [a]}}}}
    outputs: {o: {value: {get_attr: [c, outputs]}}}
  files:
    c.yaml: |-
      parameters: {s: {type: string}}
      outputs: {o: {value: {get_param: s}}}
cloud-config-with-a-value-twice:
  template: |
    parameters: {j: {type: json, default: [a]}}
    resources: {c: {type: OS::Heat::CloudConfig, properties: {cloud_config: {x: {get_param: j}, y: {get_param: j}, z: "é\nb\n"}}}}
    outputs: {c: {value: {get_attr: [c, config]}}}
numbers-as-keys-in-paths:
  template: |
    parameters: {j: {type: json, default: {1: a, 2: b}}, n: {type: number, default: 1}}
    resources: {v: {type: OS::Heat::Value, properties: {value: {get_param: [j, {get_param: n}]}}}, w: {type: OS::Heat::Value, properties: {value: {1: a}}}}
    outputs: {o: {value: {get_param: [j, 1]}}, p: {value: {get_attr: [v, value]}}, q: {value: {get_attr: [w, value, 1]}}}
