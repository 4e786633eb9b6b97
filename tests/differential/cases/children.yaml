child-string-values:
  template: |
    resources:
      number: {type: child.yaml, properties: {given: 5}}
      boolean: {type: child.yaml, properties: {given: true}}
      null-value: {type: child.yaml, properties: {given: null}}
      non-ascii: {type: child.yaml, properties: {given: é}}
    outputs:
      number: {value: {get_attr: [number, seen]}}
      boolean: {value: {get_attr: [boolean, seen]}}
      null-value: {value: {get_attr: [null-value, seen]}}
      non-ascii: {value: {get_attr: [non-ascii, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: string}
      outputs:
        seen: {value: {get_param: given}}

child-string-from-float:
  template: |
    resources:
      float: {type: child.yaml, properties: {given: 1.5}}
    outputs:
      float: {value: {get_attr: [float, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: string}
      outputs:
        seen: {value: {get_param: given}}

child-string-from-list:
  template: |
    resources:
      list: {type: child.yaml, properties: {given: [a]}}
    outputs:
      list: {value: {get_attr: [list, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: string}
      outputs:
        seen: {value: {get_param: given}}

child-number-values:
  template: |
    resources:
      text: {type: child.yaml, properties: {given: "2.50"}}
      null-value: {type: child.yaml, properties: {given: null}}
      float: {type: child.yaml, properties: {given: 3.0}}
    outputs:
      text: {value: {get_attr: [text, seen]}}
      null-value: {value: {get_attr: [null-value, seen]}}
      float: {value: {get_attr: [float, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: number}
      outputs:
        seen: {value: {get_param: given}}

child-boolean-values:
  template: |
    resources:
      text: {type: child.yaml, properties: {given: "TRUE"}}
      null-value: {type: child.yaml, properties: {given: null}}
    outputs:
      text: {value: {get_attr: [text, seen]}}
      null-value: {value: {get_attr: [null-value, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: boolean}
      outputs:
        seen: {value: {get_param: given}}

child-boolean-from-yes:
  template: |
    resources:
      text: {type: child.yaml, properties: {given: "yes"}}
    outputs:
      text: {value: {get_attr: [text, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: boolean}
      outputs:
        seen: {value: {get_param: given}}

child-list-values:
  template: |
    resources:
      commas: {type: child.yaml, properties: {given: ["a,b", " c"]}}
      empty: {type: child.yaml, properties: {given: []}}
      null-item: {type: child.yaml, properties: {given: [a, null]}}
      null-value: {type: child.yaml, properties: {given: null}}
      text: {type: child.yaml, properties: {given: "a,b"}}
    outputs:
      commas: {value: {get_attr: [commas, seen]}}
      empty: {value: {get_attr: [empty, seen]}}
      null-item: {value: {get_attr: [null-item, seen]}}
      null-value: {value: {get_attr: [null-value, seen]}}
      text: {value: {get_attr: [text, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: comma_delimited_list}
      outputs:
        seen: {value: {get_param: given}}

child-list-of-numbers:
  template: |
    resources:
      numbers: {type: child.yaml, properties: {given: [1, 2.5, true]}}
    outputs:
      numbers: {value: {get_attr: [numbers, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: comma_delimited_list}
      outputs:
        seen: {value: {get_param: given}}

child-list-of-maps:
  template: |
    resources:
      maps: {type: child.yaml, properties: {given: [{k: a}, {k: b, n: 1}]}}
    outputs:
      maps: {value: {get_attr: [maps, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: comma_delimited_list}
      outputs:
        seen: {value: {get_param: given}}

child-json-values:
  template: |
    resources:
      map: {type: child.yaml, properties: {given: {a: [null, é]}}}
      list: {type: child.yaml, properties: {given: [{a: 1}]}}
      text: {type: child.yaml, properties: {given: '{"a": 1}'}}
      null-value: {type: child.yaml, properties: {given: null}}
      empty: {type: child.yaml, properties: {given: ""}}
    outputs:
      map: {value: {get_attr: [map, seen]}}
      list: {value: {get_attr: [list, seen]}}
      text: {value: {get_attr: [text, seen]}}
      null-value: {value: {get_attr: [null-value, seen]}}
      empty: {value: {get_attr: [empty, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: json}
      outputs:
        seen: {value: {get_param: given}}

child-json-from-number:
  template: |
    resources:
      number: {type: child.yaml, properties: {given: 5}}
    outputs:
      number: {value: {get_attr: [number, seen]}}
  files:
    child.yaml: |
      parameters:
        given: {type: json}
      outputs:
        seen: {value: {get_param: given}}

child-missing-property:
  template: |
    resources:
      kid: {type: child.yaml}
  files:
    child.yaml: |
      parameters:
        given: {type: string}

child-unknown-property:
  template: |
    resources:
      kid: {type: child.yaml, properties: {colour: red}}
  files:
    child.yaml: |
      parameters:
        word: {type: string, default: own}
      outputs:
        word: {value: {get_param: word}}

child-unknown-output:
  template: |
    resources:
      kid: {type: child.yaml}
    outputs:
      out: {value: {get_attr: [kid, colour]}}
  files:
    child.yaml: |
      parameters:
        word: {type: string, default: own}
      outputs:
        word: {value: {get_param: word}}

child-constraint-broken-by-attribute:
  template: |
    resources:
      size: {type: OS::Heat::Value, properties: {value: 9}}
      kid: {type: child.yaml, properties: {given: {get_attr: [size, value]}}}
  files:
    child.yaml: |
      parameters:
        given: {type: number, constraints: [{range: {max: 5}}]}

child-references-and-attributes:
  template: |
    resources:
      plain: {type: child.yaml}
      named: {type: named.yaml}
    outputs:
      reference-start: {value: {str_split: [":", {get_resource: plain}, 0]}}
      chosen-reference: {value: {get_resource: named}}
      all: {value: {get_attr: [named]}}
      path: {value: {get_attr: [plain, doc, a, 0]}}
      inner-attribute: {value: {get_attr: [plain, resource.inner.value]}}
      inner-path: {value: {get_attr: [plain, resource.inner.value, 1]}}
      inner-attribute-as-path: {value: {get_attr: [plain, resource.inner, value]}}
      inner-reference: {value: {yaql: {expression: "$.data.indexOf('-inner-') > 0", data: {get_attr: [plain, resource.inner]}}}}
  files:
    child.yaml: |
      resources:
        inner: {type: OS::Heat::Value, properties: {value: [p, q]}}
      outputs:
        doc: {value: {a: [1]}}
    named.yaml: |
      outputs:
        OS::stack_id: {value: chosen}
        other: {value: 2}

child-unknown-inner-resource:
  template: |
    resources:
      kid: {type: child.yaml}
    outputs:
      out: {value: {get_attr: [kid, resource.ghost.value]}}
  files:
    child.yaml: |
      parameters:
        word: {type: string, default: own}
      outputs:
        word: {value: {get_param: word}}

child-broken-output:
  template: |
    resources:
      kid: {type: child.yaml}
    outputs:
      good: {value: {get_attr: [kid, good]}}
      broken: {value: {get_attr: [kid, broken]}}
  files:
    child.yaml: |
      outputs:
        good: {value: 1}
        broken: {value: {str_split: [/, a, 4]}}

child-includes-itself:
  template: |
    resources:
      kid: {type: child.yaml}
  files:
    child.yaml: |
      resources:
        kid: {type: child.yaml}

child-file-changes-on-update:
  template: |
    resources:
      kid: {type: child.yaml}
    outputs:
      out: {value: {get_attr: [kid, seen]}}
  files:
    child.yaml: |
      outputs:
        seen: {value: {get_file: note.txt}}
    note.txt: before
  updates:
    - files:
        child.yaml: |
          outputs:
            seen: {value: {get_file: note.txt}}
        note.txt: after
