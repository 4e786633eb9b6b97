group-attribute-forms:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: member.yaml, properties: {id: "%index%"}}}}
    outputs:
      refs: {value: {get_attr: [group, refs]}}
      one-ref: {value: {get_attr: [group, refs, 1]}}
      refs-map: {value: {get_attr: [group, refs_map]}}
      each: {value: {get_attr: [group, doc]}}
      each-with-path: {value: {get_attr: [group, doc, id]}}
      by-name: {value: {get_attr: [group, attributes, doc]}}
      by-name-with-path: {value: {get_attr: [group, attributes, doc, id]}}
      member: {value: {get_attr: [group, resource.1]}}
      member-attribute: {value: {get_attr: [group, resource.1.doc]}}
      member-attribute-as-path: {value: {get_attr: [group, resource.0, doc, id]}}
      removed: {value: {get_attr: [group, removed_rsrc_list]}}
  files:
    member.yaml: |
      parameters:
        id: {type: string}
      outputs:
        OS::stack_id: {value: {list_join: ["-", [ref, {get_param: id}]]}}
        doc: {value: {id: {get_param: id}}}

group-odd-attributes:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: OS::Heat::Value, properties: {value: 1}}}}
    outputs:
      missing-member: {value: {get_attr: [group, resource.4.value]}}
      missing-member-reference: {value: {get_attr: [group, resource.4]}}
      attributes-alone: {value: {get_attr: [group, attributes]}}
      ref-past-the-end: {value: {get_attr: [group, refs, 4]}}

group-unknown-member-attribute:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: OS::Heat::Value, properties: {value: 1}}}}
    outputs:
      out: {value: {get_attr: [group, colour]}}

group-refs-map-with-path:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: member.yaml, properties: {id: a}}}}
    outputs:
      out: {value: {get_attr: [group, refs_map, "0"]}}
  files:
    member.yaml: |
      parameters:
        id: {type: string}
      outputs:
        OS::stack_id: {value: {list_join: ["-", [ref, {get_param: id}]]}}
        doc: {value: {id: {get_param: id}}}

group-index-variable:
  template: |
    resources:
      group:
        type: OS::Heat::ResourceGroup
        properties:
          count: "2"
          index_var: <i>
          resource_def: {type: OS::Heat::Value, properties: {value: {k<i>: [<i><i>, "%index%", 1, {digest: [md5, <i>]}]}}}
    outputs:
      out: {value: {get_attr: [group, value]}}

group-short-index-variable:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {index_var: N, resource_def: {type: OS::Heat::None}}}

group-of-none:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {count: 0, resource_def: {type: OS::Heat::Value}}}
    outputs:
      refs: {value: {get_attr: [group, refs]}}
      refs-map: {value: {get_attr: [group, refs_map]}}
      each: {value: {get_attr: [group, value]}}
      by-name: {value: {get_attr: [group, attributes, value]}}

group-of-none-of-unknown-type:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {count: 0, resource_def: {type: No::Such::Type}}}

group-negative-count:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {count: -1, resource_def: {type: OS::Heat::None}}}

group-null-member-property:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: child.yaml, properties: {word: null}}}}
    outputs:
      out: {value: {get_attr: [group, word]}}
  files:
    child.yaml: |
      parameters:
        word: {type: string, default: own}
      outputs:
        word: {value: {get_param: word}}

group-in-batches:
  template: |
    parameters:
      word: {type: string, default: a}
    resources:
      group:
        type: OS::Heat::ResourceGroup
        update_policy: {batch_create: {max_batch_size: 1}, rolling_update: {max_batch_size: 1, min_in_service: 1}}
        properties: {count: 2, resource_def: {type: OS::Heat::Value, properties: {value: [{get_param: word}, "%index%"]}}}
    outputs:
      out: {value: {get_attr: [group, value]}}
  updates:
    - parameters: {word: b}

group-unknown-update-policy:
  template: |
    resources:
      group: {type: OS::Heat::ResourceGroup, update_policy: {pace: {}}, properties: {resource_def: {type: OS::Heat::None}}}

group-removal-modes:
  template: |
    parameters:
      count: {type: number, default: 2}
      remove: {type: json, default: []}
      mode: {type: string, default: append}
    resources:
      group:
        type: OS::Heat::ResourceGroup
        properties:
          count: {get_param: count}
          removal_policies: [{resource_list: {get_param: remove}}]
          removal_policies_mode: {get_param: mode}
          resource_def: {type: OS::Heat::Value, properties: {value: "%index%"}}
    outputs:
      members: {value: {get_attr: [group, value]}}
      removed: {value: {get_attr: [group, removed_rsrc_list]}}
  updates:
    - parameters: {remove: [0]}
    - parameters: {remove: ["9"]}
    - parameters: {remove: ["1"], mode: update}
    - parameters: {mode: update, count: 3}

group-removal-at-creation-and-by-reference:
  template: |
    parameters:
      count: {type: number, default: 2}
      remove: {type: json, default: []}
      mode: {type: string, default: append}
    resources:
      group:
        type: OS::Heat::ResourceGroup
        properties:
          count: {get_param: count}
          removal_policies: [{resource_list: {get_param: remove}}]
          removal_policies_mode: {get_param: mode}
          resource_def: {type: member.yaml, properties: {id: "%index%"}}
    outputs:
      members: {value: {get_attr: [group, refs_map]}}
      removed: {value: {get_attr: [group, removed_rsrc_list]}}
  files:
    member.yaml: |
      parameters:
        id: {type: string}
      outputs:
        OS::stack_id: {value: {list_join: ["-", [ref, {get_param: id}]]}}
        doc: {value: {id: {get_param: id}}}
  parameters: {remove: ["0", ghost]}
  updates:
    - parameters: {remove: [ref-1], count: 1}

chain-attribute-forms:
  template: |
    resources:
      chain: {type: OS::Heat::ResourceChain, properties: {resources: [member.yaml, My::Member], resource_properties: {id: "%index%"}}}
    outputs:
      refs: {value: {get_attr: [chain, refs]}}
      one-ref: {value: {get_attr: [chain, refs, 0]}}
      by-name: {value: {get_attr: [chain, attributes, doc]}}
      each: {value: {get_attr: [chain, doc, id]}}
      member: {value: {get_attr: [chain, resource.1]}}
      member-attribute: {value: {get_attr: [chain, resource.0.doc]}}
  files:
    member.yaml: |
      parameters:
        id: {type: string}
      outputs:
        OS::stack_id: {value: {list_join: ["-", [ref, {get_param: id}]]}}
        doc: {value: {id: {get_param: id}}}
  environments:
    - |
      resource_registry: {My::Member: member.yaml}

chain-empty-then-concurrent:
  template: |
    parameters:
      types: {type: comma_delimited_list, default: ""}
    resources:
      chain: {type: OS::Heat::ResourceChain, properties: {resources: {get_param: types}, concurrent: true, resource_properties: {value: 1}}}
    outputs:
      out: {value: {get_attr: [chain, attributes, value]}}
  updates:
    - parameters: {types: "OS::Heat::Value,OS::Heat::None"}

chain-unknown-type:
  template: |
    resources:
      chain: {type: OS::Heat::ResourceChain, properties: {resources: [No::Such::Type]}}

scaling-group-attributes:
  template: |
    parameters:
      size: {type: json, default: [1, 3, 2]}
    resources:
      group:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: {get_param: [size, 0]}
          max_size: {get_param: [size, 1]}
          desired_capacity: {get_param: [size, 2]}
          resource: {type: OS::Heat::Value, properties: {value: {a: "%index%"}}}
    outputs:
      size: {value: {get_attr: [group, current_size]}}
      list: {value: {get_attr: [group, outputs_list, value, a]}}
      map-values: {value: {yaql: {expression: $.data.values().toList(), data: {get_attr: [group, outputs, value]}}}}
      refs: {value: {yaql: {expression: len($.data), data: {get_attr: [group, refs]}}}}
      refs-map: {value: {yaql: {expression: len($.data), data: {get_attr: [group, refs_map]}}}}
  updates:
    - parameters: {size: [0, 1, 1]}
    - parameters: {size: [0, 1, 2]}

scaling-group-follows-bounds:
  template: |
    parameters:
      min: {type: number, default: 0}
    resources:
      group: {type: OS::Heat::AutoScalingGroup, properties: {min_size: {get_param: min}, max_size: 2, resource: {type: OS::Heat::Value, properties: {value: 1}}}}
    outputs:
      size: {value: {get_attr: [group, current_size]}}
      list: {value: {get_attr: [group, outputs_list, value]}}
  updates:
    - parameters: {min: 2}
    - parameters: {min: 1}
    - parameters: {min: 3}
