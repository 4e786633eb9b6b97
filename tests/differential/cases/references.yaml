get-param-paths:
  template: |
    parameters:
      doc: {type: json, default: {racks: [{slot: 4}, {slot: 9}], label: café, none: null, "7": seven, flag: false}}
      trees: {type: comma_delimited_list, default: "ash,elm,yew"}
      which: {type: string, default: trees}
      one: {type: number, default: 1}
    outputs:
      deep: {value: {get_param: [doc, racks, 1, slot]}}
      text-index: {value: {get_param: [doc, racks, "0", slot]}}
      negative-index: {value: {get_param: [trees, -1]}}
      negative-text-index: {value: {get_param: [trees, "-2"]}}
      padded-text-index: {value: {get_param: [trees, " 1 "]}}
      boolean-index: {value: {get_param: [trees, true]}}
      float-index: {value: {get_param: [trees, 1.0]}}
      null-index: {value: {get_param: [trees, null]}}
      word-index: {value: {get_param: [trees, first]}}
      past-the-end: {value: {get_param: [trees, 3]}}
      missing-key: {value: {get_param: [doc, nowhere, deeper]}}
      number-for-text-key: {value: {get_param: [doc, 7]}}
      null-value: {value: {get_param: [doc, none]}}
      through-null: {value: {get_param: [doc, none, x]}}
      false-value: {value: {get_param: [doc, flag]}}
      into-text: {value: {get_param: [doc, label, 3]}}
      into-number: {value: {get_param: [one, 0]}}
      name-in-list: {value: {get_param: [which]}}
      computed-name: {value: {get_param: {get_param: which}}}
      computed-index: {value: {get_param: [trees, {get_param: one}]}}
      computed-arguments: {value: {get_param: {str_split: [., trees.2]}}}

get-param-undeclared:
  template: |
    outputs:
      undeclared: {value: {get_param: ghost}}
      undeclared-with-path: {value: {get_param: [ghost, 0]}}

get-param-bad-arguments:
  template: |
    outputs:
      null-name: {value: {get_param: null}}
      empty-name: {value: {get_param: ""}}
      empty-list: {value: {get_param: []}}
      number: {value: {get_param: 3}}
      map: {value: {get_param: {a: b}}}
      number-in-list: {value: {get_param: [3]}}

get-param-undeclared-in-property:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: {get_param: ghost}}}

function-beside-another-key:
  template: |
    parameters:
      size: {type: number, default: 2}
    outputs:
      two-keys: {value: {get_param: size, other: 1}}
      unknown-function: {value: {get_nothing: size}}
      nested-in-data: {value: [{a: [{get_param: size}]}]}
      condition-functions-are-data: {value: [{equals: [1, 1]}, {not: true}, {and: [true, true]}, {or: [true, false]}]}

get-resource-shapes:
  template: |
    parameters:
      which: {type: string, default: box}
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
      blank: {type: OS::Heat::None}
    outputs:
      value-prefix: {value: {yaql: {expression: "$.data.startsWith('get-resource-shapes-box-')", data: {get_resource: box}}}}
      none-length: {value: {yaql: {expression: len($.data), data: {get_resource: blank}}}}
      computed-name: {value: {contains: [{get_resource: {get_param: which}}, [{get_resource: box}]]}}

get-resource-unknown-in-output:
  template: |
    outputs:
      out: {value: {get_resource: ghost}}

get-resource-unknown-in-property:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: {get_resource: ghost}}}

get-resource-list-argument:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
    outputs:
      out: {value: {get_resource: [box]}}

get-attr-one-argument-2015-04:
  version: 2015-04-30
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
    outputs:
      out: {value: {get_attr: [box]}}

get-attr-all-attributes:
  version: 2015-10-15
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: [1, two]}}
      blank: {type: OS::Heat::None}
    outputs:
      value: {value: {get_attr: [box]}}
      none: {value: {get_attr: [blank]}}
      null-attribute: {value: {get_attr: [box, null]}}

get-attr-unknown-attribute:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
    outputs:
      out: {value: {get_attr: [box, colour]}}

get-attr-unknown-resource:
  template: |
    outputs:
      out: {value: {get_attr: [ghost, value]}}

get-attr-text-argument:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
    outputs:
      out: {value: {get_attr: box}}

get-attr-name-from-attribute:
  template: |
    resources:
      name: {type: OS::Heat::Value, properties: {value: value}}
      box: {type: OS::Heat::Value, properties: {value: 5}}
    outputs:
      out: {value: {get_attr: [box, {get_attr: [name, value]}]}}

get-attr-path-from-attribute:
  template: |
    resources:
      key: {type: OS::Heat::Value, properties: {value: b}}
      box: {type: OS::Heat::Value, properties: {value: {a: 1, b: 2}}}
      picked: {type: OS::Heat::Value, properties: {value: {get_attr: [box, value, {get_attr: [key, value]}]}}}
    outputs:
      in-output: {value: {get_attr: [box, value, {get_attr: [key, value]}]}}
      in-property: {value: {get_attr: [picked, value]}}

get-file-contents:
  template: |
    parameters:
      name: {type: string, default: note.txt}
    outputs:
      text: {value: {get_file: note.txt}}
      empty: {value: {get_file: empty.txt}}
      json-stays-text: {value: {get_file: dir/data.json}}
      computed-name: {value: {get_file: {get_param: name}}}
      as-template: {value: {str_replace: {template: {get_file: note.txt}, params: {WHO: Åsa}}}}
      missing: {value: {get_file: absent.txt}}
      list-argument: {value: {get_file: [note.txt]}}
      null-argument: {value: {get_file: null}}
  files:
    note.txt: "grüß WHO\n\tend\n"
    empty.txt: ""
    dir/data.json: '{"a": 1}'

get-file-missing-in-property:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: {get_file: absent.txt}}}

resource-facade-in-child:
  template: |
    parameters:
      tier: {type: string, default: gold}
    resources:
      full: {type: child.yaml, metadata: {tier: {get_param: tier}}, deletion_policy: delete}
      bare: {type: child.yaml}
    outputs:
      full: {value: {get_attr: [full, seen]}}
      bare: {value: {get_attr: [bare, seen]}}
  files:
    child.yaml: |
      outputs:
        seen: {value: [{resource_facade: metadata}, {resource_facade: deletion_policy}, {resource_facade: update_policy}]}

resource-facade-without-parent:
  template: |
    outputs:
      out: {value: {resource_facade: metadata}}

resource-facade-unknown-key:
  template: |
    outputs:
      out: {value: {resource_facade: properties}}

functions-over-attributes:
  template: |
    resources:
      words: {type: OS::Heat::Value, properties: {value: [oak, fir, oak]}}
      table: {type: OS::Heat::Value, properties: {value: {a: oak, b: 2}}}
      line: {type: OS::Heat::Value, properties: {value: "x:y:z"}}
      result:
        type: OS::Heat::Value
        properties:
          value:
            join: {list_join: ["+", {get_attr: [words, value]}]}
            split: {str_split: [":", {get_attr: [line, value]}, 1]}
            replace: {str_replace: {template: T, params: {T: {get_attr: [table, value]}}}}
            repeat: {repeat: {for_each: {W: {get_attr: [words, value]}}, template: W!}}
            merge: {map_merge: [{get_attr: [table, value]}, {c: 3}]}
            rename: {map_replace: [{get_attr: [table, value]}, {keys: {a: z}}]}
            filter: {filter: [[oak], {get_attr: [words, value]}]}
            unique: {list_concat_unique: [{get_attr: [words, value]}, [box]]}
    outputs:
      in-property: {value: {get_attr: [result, value]}}
      digest: {value: {digest: [md5, {get_attr: [line, value]}]}}
      contains: {value: {contains: [fir, {get_attr: [words, value]}]}}
      url: {value: {make_url: {host: {get_attr: [words, value, 0]}, query: {get_attr: [table, value]}}}}
      template: {value: {str_replace: {template: {get_attr: [line, value]}, params: {":": /}}}}
      params: {value: {str_replace_strict: {template: a-b, params: {get_attr: [table, value]}}}}
      delimiter: {value: {list_join: [{get_attr: [line, value]}, [a, b]]}}

digest-of-attribute-in-property:
  template: |
    resources:
      line: {type: OS::Heat::Value, properties: {value: salt}}
      hashed: {type: OS::Heat::Value, properties: {value: {digest: [md5, {get_attr: [line, value]}]}}}
    outputs:
      out: {value: {get_attr: [hashed, value]}}

template-from-attribute-in-property:
  template: |
    resources:
      line: {type: OS::Heat::Value, properties: {value: hi N}}
      filled: {type: OS::Heat::Value, properties: {value: {str_replace: {template: {get_attr: [line, value]}, params: {N: Bo}}}}}
    outputs:
      out: {value: {get_attr: [filled, value]}}

wrong-type-from-attribute-in-property:
  template: |
    resources:
      count: {type: OS::Heat::Value, properties: {value: 3}}
      joined: {type: OS::Heat::Value, properties: {value: {list_join: [",", {get_attr: [count, value]}]}}}

get-attr-paths-2013:
  version: 2013-05-23
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: {rows: [[1, 2], [3]], word: naïve, none: null, "5": five}}}
    outputs:
      whole: {value: {get_attr: [box, value]}}
      deep: {value: {get_attr: [box, value, rows, 0, 1]}}
      negative-index: {value: {get_attr: [box, value, rows, -1]}}
      text-index: {value: {get_attr: [box, value, rows, "1"]}}
      boolean-index: {value: {get_attr: [box, value, rows, true]}}
      float-index: {value: {get_attr: [box, value, rows, 0.0]}}
      past-the-end: {value: {get_attr: [box, value, rows, 9]}}
      missing-key: {value: {get_attr: [box, value, nowhere]}}
      through-null: {value: {get_attr: [box, value, none, x]}}
      into-text: {value: {get_attr: [box, value, word, 2]}}
      number-for-text-key: {value: {get_attr: [box, value, 5]}}
      null-key: {value: {get_attr: [box, value, null]}}

get-attr-paths-2014:
  version: 2014-10-16
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: {rows: [[1, 2], [3]], word: naïve, none: null, "5": five}}}
    outputs:
      whole: {value: {get_attr: [box, value]}}
      deep: {value: {get_attr: [box, value, rows, 0, 1]}}
      negative-index: {value: {get_attr: [box, value, rows, -1]}}
      text-index: {value: {get_attr: [box, value, rows, "1"]}}
      boolean-index: {value: {get_attr: [box, value, rows, true]}}
      float-index: {value: {get_attr: [box, value, rows, 0.0]}}
      past-the-end: {value: {get_attr: [box, value, rows, 9]}}
      missing-key: {value: {get_attr: [box, value, nowhere]}}
      through-null: {value: {get_attr: [box, value, none, x]}}
      into-text: {value: {get_attr: [box, value, word, 2]}}
      number-for-text-key: {value: {get_attr: [box, value, 5]}}
      null-key: {value: {get_attr: [box, value, null]}}

get-attr-paths-2021:
  version: 2021-04-16
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: {rows: [[1, 2], [3]], word: naïve, none: null, "5": five}}}
    outputs:
      whole: {value: {get_attr: [box, value]}}
      deep: {value: {get_attr: [box, value, rows, 0, 1]}}
      negative-index: {value: {get_attr: [box, value, rows, -1]}}
      text-index: {value: {get_attr: [box, value, rows, "1"]}}
      boolean-index: {value: {get_attr: [box, value, rows, true]}}
      float-index: {value: {get_attr: [box, value, rows, 0.0]}}
      past-the-end: {value: {get_attr: [box, value, rows, 9]}}
      missing-key: {value: {get_attr: [box, value, nowhere]}}
      through-null: {value: {get_attr: [box, value, none, x]}}
      into-text: {value: {get_attr: [box, value, word, 2]}}
      number-for-text-key: {value: {get_attr: [box, value, 5]}}
      null-key: {value: {get_attr: [box, value, null]}}
