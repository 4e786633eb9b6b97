environment-order:
  template: |
    parameters:
      a: {type: string, default: template}
      b: {type: string, default: template}
      c: {type: string, default: template}
      d: {type: string, default: template}
    outputs:
      out: {value: [{get_param: a}, {get_param: b}, {get_param: c}, {get_param: d}]}
  environments:
    - |
      parameters: {a: first, b: first, c: first, d: first}
    - |
      parameters: {b: second, d: null}
      parameter_defaults: {a: default, stray: 1}
  parameters: {c: request}

environment-odd-texts:
  template: |
    parameters:
      a: {type: string, default: template}
    outputs:
      out: {value: {get_param: a}}
  environments:
    - |
      {"parameters": {"a": "json"}}
  updates:
    - environments:
        - |
          # nothing
    - environments:
        - |
          parameters:
    - environments:
        - |
          colours: {}
    - environments:
        - |
          [a]
    - environments:
        - |
          parameters: {stray: 1}
    - environments:
        - |
          parameters: {a: 010}
    - environments:
        - |
          parameter_defaults: {a: null}
    - environments:
        - |
          parameters: [a]

environment-defaults-reach-children:
  template: |
    resources:
      unset: {type: child.yaml}
      set: {type: child.yaml, properties: {word: property}}
      nulled: {type: child.yaml, properties: {word: null}}
    outputs:
      out: {value: [{get_attr: [unset, word]}, {get_attr: [set, word]}, {get_attr: [nulled, word]}]}
  files:
    child.yaml: |
      parameters:
        word: {type: string, default: own}
      outputs:
        word: {value: {get_param: word}}
  environments:
    - |
      parameter_defaults: {word: first}

environment-child-only-default-given-twice:
  template: |
    resources:
      kid: {type: child.yaml}
    outputs:
      out: {value: {get_attr: [kid, word]}}
  files:
    child.yaml: |
      parameters:
        word: {type: string, default: own}
      outputs:
        word: {value: {get_param: word}}
  environments:
    - |
      parameter_defaults: {word: first}
    - |
      parameter_defaults: {word: second}

environment-parameters-stay-in-parent:
  template: |
    parameters:
      word: {type: string}
    resources:
      kid: {type: child.yaml}
    outputs:
      out: {value: {get_attr: [kid, word]}}
  files:
    child.yaml: |
      parameters:
        word: {type: string, default: own}
      outputs:
        word: {value: {get_param: word}}
  environments:
    - |
      parameters: {word: parent}

strategy-merge-of-each-type:
  template: |
    parameters:
      text: {type: string, default: d}
      count: {type: number, default: 100}
      items: {type: comma_delimited_list, default: d}
      doc: {type: json, default: {d: 1}}
    outputs:
      out: {value: [{get_param: text}, {get_param: count}, {get_param: items}, {get_param: doc}]}
  environments:
    - |
      parameter_merge_strategies: {default: merge}
      parameters: {text: a, count: 1, items: [a], doc: {m: {x: 1}, l: [1], s: a, n: 1, k: 1}}
    - |
      parameter_merge_strategies: {default: merge}
      parameters: {text: b, items: [b], doc: {m: {z: 2}, l: [2], s: b, n: 2, k: null}}

strategy-deep-merge-of-each-type:
  template: |
    parameters:
      text: {type: string, default: d}
      count: {type: number, default: 100}
      items: {type: comma_delimited_list, default: d}
      doc: {type: json, default: {d: 1}}
    outputs:
      out: {value: [{get_param: text}, {get_param: count}, {get_param: items}, {get_param: doc}]}
  environments:
    - |
      parameter_merge_strategies: {default: deep_merge}
      parameters: {text: a, count: 1, items: [a], doc: {m: {x: 1}, l: [1], s: a, n: 1, k: 1}}
    - |
      parameter_merge_strategies: {default: deep_merge}
      parameters: {text: b, items: [b], doc: {m: {z: 2}, l: [2], s: b, n: 2, k: null}}

strategy-odd-inputs:
  template: |
    parameters:
      text: {type: string, default: d}
      count: {type: number, default: 100}
      items: {type: comma_delimited_list, default: d}
      doc: {type: json, default: {d: 1}}
    outputs:
      out: {value: [{get_param: text}, {get_param: count}, {get_param: items}, {get_param: doc}]}
  environments:
    - |
      parameter_merge_strategies: {items: merge, doc: merge}
      parameter_defaults: {items: "a,b", text: a, doc: {a: 1}}
    - |
      parameter_defaults: {items: c, text: b, doc: '{"b": 2}'}
  updates:
    - environments:
        - |
          parameter_merge_strategies: {count: merge}
          parameters: {count: 1}
        - |
          parameters: {count: 2}
    - environments:
        - |
          parameter_merge_strategies: {items: merge}
          parameters: {items: a}
        - |
          parameters: {items: [b]}
    - environments:
        - |
          parameters: {text: a}
        - |
          parameter_merge_strategies: {text: merge}
          parameters: {text: b}
    - environments:
        - |
          parameter_merge_strategies: {text: blend}
          parameters: {text: a}
        - |
          parameters: {text: b}
    - environments:
        - |
          parameter_merge_strategies: {text: merge}
          parameters: {text: a}
    - environments:
        - |
          parameter_merge_strategies: {text: merge}
          parameters: {text: a}
      parameters: {text: request}

strategy-merge-of-boolean:
  template: |
    parameters:
      flag: {type: boolean}
    outputs:
      out: {value: {get_param: flag}}
  environments:
    - |
      parameter_merge_strategies: {flag: merge}
      parameters: {flag: "true"}
    - |
      parameters: {flag: "false"}

registry-aliases-and-chains:
  template: |
    resources:
      chained: {type: My::Outer, properties: {value: chained}}
      wild: {type: Short::Value, properties: {value: wild}}
      file: {type: My::File}
      builtin: {type: OS::Heat::RandomString}
    outputs:
      out: {value: [{get_attr: [chained, value]}, {get_attr: [wild, value]}, {get_attr: [file, value]}, {get_attr: [builtin, value]}]}
  files:
    one.yaml: |
      outputs:
        value: {value: one}
    two.yaml: |
      outputs:
        value: {value: two}
  environments:
    - |
      resource_registry: {My::Outer: My::Inner, My::Inner: OS::Heat::Value, "Short::*": "OS::Heat::*", My::File: one.yaml}
    - |
      resource_registry: {My::File: two.yaml, OS::Heat::RandomString: one.yaml}

registry-wildcard-to-one-type:
  template: |
    resources:
      wild: {type: My::Other, properties: {a: 1}}
      exact: {type: My::Exact, properties: {value: exact}}
    outputs:
      out: {value: [{get_attr: [wild, value]}, {get_attr: [exact, value]}]}
  environments:
    - |
      resource_registry: {"My::*": OS::Heat::None, My::Exact: OS::Heat::Value}

registry-per-resource:
  template: |
    resources:
      plain: {type: My::Thing}
      special: {type: My::Thing}
      web-1: {type: My::Thing}
    outputs:
      out: {value: [{get_attr: [plain, value]}, {get_attr: [special, value]}, {get_attr: [web-1, value]}]}
  files:
    one.yaml: |
      outputs:
        value: {value: one}
    two.yaml: |
      outputs:
        value: {value: two}
  environments:
    - |
      resource_registry: {My::Thing: one.yaml, resources: {special: {My::Thing: two.yaml}, "web-*": {My::Thing: two.yaml}}}

registry-per-resource-nested:
  template: |
    resources:
      kid: {type: child.yaml}
      inner: {type: My::Thing}
    outputs:
      out: {value: [{get_attr: [kid, value]}, {get_attr: [inner, value]}]}
  files:
    child.yaml: |
      resources:
        inner: {type: My::Thing}
      outputs:
        value: {value: {get_attr: [inner, value]}}
    one.yaml: |
      outputs:
        value: {value: one}
    two.yaml: |
      outputs:
        value: {value: two}
  environments:
    - |
      resource_registry: {My::Thing: one.yaml, resources: {kid: {inner: {My::Thing: two.yaml}}}}

registry-template-wraps-its-own-type:
  template: |
    resources:
      box: {type: OS::Heat::RandomString, properties: {length: 3}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  files:
    wrapper.yaml: |
      parameters:
        length: {type: number}
      resources:
        real: {type: OS::Heat::RandomString, properties: {length: {get_param: length}}}
      outputs:
        value: {value: [wrapped, {yaql: {expression: "len(str($.data))", data: {get_attr: [real, value]}}}]}
  environments:
    - |
      resource_registry: {OS::Heat::RandomString: wrapper.yaml}

registry-null-in-later-environment:
  template: |
    resources:
      box: {type: My::Thing, properties: {value: 1}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  environments:
    - |
      resource_registry: {My::Thing: OS::Heat::Value}
    - |
      resource_registry: {My::Thing: null}

registry-null-for-built-in-type:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  environments:
    - |
      resource_registry: {OS::Heat::Value: null}

registry-alias-cycle:
  template: |
    resources:
      box: {type: My::Hen}
  environments:
    - |
      resource_registry: {My::Hen: My::Egg, My::Egg: My::Hen}

registry-unused-alias-to-nothing:
  template: |
    outputs:
      out: {value: 1}
  environments:
    - |
      resource_registry: {My::Thing: No::Such::Type}

registry-changes-on-update:
  template: |
    resources:
      box: {type: My::Thing, properties: {value: real}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  environments:
    - |
      resource_registry: {My::Thing: OS::Heat::None}
  updates:
    - environments:
        - |
          resource_registry: {My::Thing: OS::Heat::Value}

restricted-update:
  template: |
    parameters:
      word: {type: string, default: a}
    resources:
      box: {type: OS::Heat::TestResource, properties: {value: {get_param: word}}}
    outputs:
      out: {value: {get_attr: [box, output]}}
  environments:
    - |
      resource_registry: {resources: {"b*": {restricted_actions: update}}}
  updates:
    - parameters: {word: a}
    - parameters: {word: b}

restricted-replace:
  template: |
    parameters:
      word: {type: string, default: a}
      replace: {type: boolean, default: false}
    resources:
      box: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace: {get_param: replace}}}
    outputs:
      out: {value: {get_attr: [box, output]}}
  environments:
    - |
      resource_registry: {resources: {box: {restricted_actions: [replace]}}}
  updates:
    - parameters: {word: b}
    - parameters: {word: c, replace: true}

restricted-action-unknown:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
  environments:
    - |
      resource_registry: {resources: {box: {restricted_actions: suspend}}}
