condition-functions:
  version: 2016-10-14
  template: |
    parameters:
      stage: {type: string, default: live}
      size: {type: number, default: 2}
      debug: {type: boolean, default: "off"}
      doc: {type: json, default: {ready: true}}
    conditions:
      live: {equals: [{get_param: stage}, live]}
      debug: {get_param: debug}
      ready: {get_param: [doc, ready]}
      always: true
      both: {and: [live, {not: debug}, true]}
      either: {or: [debug, false, {equals: [{get_param: size}, 2.0]}]}
    outputs:
      named: {value: [{if: [live, 1, 0]}, {if: [debug, 1, 0]}, {if: [ready, 1, 0]}, {if: [always, 1, 0]}]}
      combined: {value: [{if: [both, 1, 0]}, {if: [either, 1, 0]}]}
      literal: {value: {if: [false, 1, 0]}}
      number-and-text: {value: {if: [{equals: [{get_param: size}, "2"]}, 1, 0]}}
      one-and-true: {value: {if: [{equals: [1, true]}, 1, 0]}}
      null-and-empty: {value: {if: [{equals: [null, ""]}, 1, 0]}}
      maps: {value: {if: [{equals: [{a: 1, b: [2]}, {b: [2], a: 1}]}, 1, 0]}}
      null-condition: {value: {if: [null, 1, 0]}}
      name-from-parameter: {value: {if: [{get_param: stage}, 1, 0]}}
      not-name-from-parameter: {value: {if: [{not: {get_param: stage}}, 1, 0]}}
      null-in-and: {value: {if: [{and: [null, true]}, 1, 0]}}
      nested: {value: {if: [live, {if: [debug, a, b]}, c]}}

if-faults-in-other-branch:
  template: |
    outputs:
      unknown-resource: {value: {if: [true, fine, {get_resource: ghost}]}}
      unknown-attribute: {value: {if: [false, {get_attr: [ghost, x]}, fine]}}
      malformed-function: {value: {if: [true, fine, {str_replace: 3}]}}
      removed-function: {value: {if: [true, fine, {Ref: x}]}}
      unknown-condition: {value: {if: [true, fine, {if: [ghost, 1, 2]}]}}

if-two-arguments:
  template: |
    resources:
      typed: {type: OS::Heat::Value, properties: {value: 5, type: {if: [false, string]}}}
    outputs:
      taken: {value: {if: [true, a]}}
      whole-output: {value: {if: [false, a]}}
      in-list: {value: [a, {if: [false, b]}, c]}
      in-map: {value: {a: 1, b: {if: [false, 2]}}}
      nested: {value: [{if: [true, {if: [false, a]}]}]}
      null-is-kept: {value: [{if: [false, a, null]}]}
      in-join: {value: {list_join: [",", [a, {if: [false, b]}, c]]}}
      drops-an-argument: {value: {str_split: [",", "a,b", {if: [false, 0]}]}}
      drops-a-param: {value: {str_replace: {template: A B, params: {A: x, B: {if: [false, z]}}}}}
      as-yaql-data: {value: {yaql: {expression: $.data, data: {if: [false, 1]}}}}
      as-join-list: {value: {list_join: [",", [a], {if: [false, [b]]}]}}
      drops-a-property: {value: {get_attr: [typed, value]}}

if-two-arguments-too-early:
  version: 2018-08-31
  template: |
    outputs:
      out: {value: {if: [true, a]}}

if-four-arguments:
  template: |
    outputs:
      out: {value: {if: [true, a, b, c]}}

if-unknown-condition:
  template: |
    outputs:
      out: {value: {if: [ghost, a, b]}}

if-number-condition:
  template: |
    outputs:
      out: {value: {if: [1, a, b]}}

if-drops-required-property:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: {if: [false, 1]}}}

conditions-section-too-early:
  version: 2016-04-08
  template: |
    conditions:
      always: true

condition-yaql-and-contains:
  version: 2017-09-01
  template: |
    parameters:
      zones: {type: comma_delimited_list, default: "east,west"}
    conditions:
      east: {contains: [east, {get_param: zones}]}
      many: {yaql: {expression: len($.data) > 2, data: {get_param: zones}}}
    outputs:
      out: {value: [{if: [east, 1, 0]}, {if: [many, 1, 0]}]}

condition-yaql-too-early:
  version: 2017-02-24
  template: |
    conditions:
      sure: {yaql: {expression: "true"}}
    outputs:
      out: {value: {if: [sure, 1, 0]}}

condition-contains-too-early:
  version: 2017-02-24
  template: |
    conditions:
      sure: {contains: [a, [a]]}
    outputs:
      out: {value: {if: [sure, 1, 0]}}

condition-with-other-function:
  template: |
    conditions:
      same: {equals: [{list_join: ["", [a]]}, a]}
    outputs:
      out: {value: {if: [same, 1, 0]}}

condition-with-attribute:
  template: |
    conditions:
      same: {equals: [{get_attr: [box, value]}, 1]}
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
    outputs:
      out: {value: {if: [same, 1, 0]}}

condition-is-a-name:
  template: |
    conditions:
      base: true
      alias: base
    outputs:
      out: {value: {if: [alias, 1, 0]}}

condition-from-text-parameter:
  template: |
    parameters:
      flag: {type: string, default: "true"}
    conditions:
      flag: {get_param: flag}
    outputs:
      out: {value: {if: [flag, 1, 0]}}

condition-cycle:
  template: |
    conditions:
      hen: {not: egg}
      egg: {not: hen}
    outputs:
      out: {value: {if: [hen, 1, 0]}}

condition-cycle-unused:
  template: |
    conditions:
      hen: {not: egg}
      egg: {not: hen}
    outputs:
      out: {value: 1}

condition-unused-and-not-boolean:
  template: |
    conditions:
      odd: 12
    outputs:
      out: {value: 1}

condition-stops-early:
  template: |
    outputs:
      any: {value: {if: [{or: [true, ghost]}, 1, 0]}}
      all: {value: {if: [{and: [false, ghost]}, 1, 0]}}

condition-and-of-one:
  template: |
    conditions:
      alone: {and: [true]}
    outputs:
      out: {value: {if: [alone, 1, 0]}}

condition-not-of-list:
  template: |
    conditions:
      wrapped: {not: [true]}
    outputs:
      out: {value: {if: [wrapped, 1, 0]}}

condition-equals-of-three:
  template: |
    conditions:
      same: {equals: [1, 1, 1]}

condition-on-resources-and-outputs:
  template: |
    conditions:
      never: false
    resources:
      skipped: {type: OS::Heat::Value, condition: never, properties: {value: 1}}
      kept: {type: OS::Heat::Value, condition: {not: never}, depends_on: skipped, properties: {value: 2}}
      unchecked: {type: No::Such::Type, condition: false, properties: {a: {get_resource: ghost}}}
    outputs:
      hidden: {condition: never, value: {get_attr: [skipped, value]}}
      inline: {condition: {equals: [a, a]}, value: {get_attr: [kept, value]}}
      null-condition: {condition: null, value: 3}

disabled-resource-reference-in-output:
  template: |
    resources:
      skipped: {type: OS::Heat::None, condition: false}
    outputs:
      out: {value: {get_resource: skipped}}

disabled-resource-reference-in-property:
  template: |
    resources:
      skipped: {type: OS::Heat::None, condition: false}
      box: {type: OS::Heat::Value, properties: {value: [{get_resource: skipped}]}}

disabled-resource-attribute-in-output:
  template: |
    resources:
      skipped: {type: OS::Heat::Value, condition: false, properties: {value: 1}}
    outputs:
      out: {value: {get_attr: [skipped, value]}}

resource-condition-unknown:
  template: |
    resources:
      box: {type: OS::Heat::None, condition: ghost}

output-condition-unknown:
  template: |
    outputs:
      out: {condition: ghost, value: 1}

condition-flips-on-update:
  template: |
    parameters:
      wanted: {type: boolean, default: false}
    conditions:
      wanted: {get_param: wanted}
    resources:
      extra: {type: OS::Heat::Value, condition: wanted, properties: {value: here}}
      user: {type: OS::Heat::Value, properties: {value: {if: [wanted, {get_attr: [extra, value]}, absent]}}}
    outputs:
      out: {value: {get_attr: [user, value]}}
  updates:
    - parameters: {wanted: true}
    - parameters: {}

resource-condition-null:
  template: |
    resources:
      box: {type: OS::Heat::None, condition: null}
