yaml-scalars:
  template: |
    outputs:
      octal: {value: [017, 0o17, 089, -010]}
      hex-and-binary: {value: [0x1F, 0b101, 1_000, +4]}
      base-60: {value: [1:30, 1:30:15.5, 1:60, 22:22]}
      floats: {value: [1e3, 1.0e3, 1.0e+3, .5, 5., 1.10, -0.0]}
      booleans: {value: [yes, No, ON, off, y, n, tRUE]}
      nulls: {value: [~, Null, NULL, nil, None]}
      dates: {value: [2031-03-04, 2031-03-04T05:06:07Z, 2031-13-45]}
      tags: {value: [!!str 5, !!int "6", !!float 7]}
      escapes: {value: ["\u00e9\x41\t", 'it''s', "\U0001F525"]}
      big: {value: 123456789012345678901234567890}

yaml-keys-and-anchors:
  template: |
    outputs:
      anchor: {value: &base {a: 1, b: [2]}}
      alias: {value: *base}
      merge: {value: {<<: *base, a: 3}}
      merge-list: {value: {<<: [{k: first}, {k: second, j: 1}]}}
      duplicate: {value: {k: 1, k: 2}}
      non-text-keys: {value: {2: a, 2.5: b, no: c, ~: d, 2031-03-04: e}}
      one-and-true-keys: {value: {1: a, true: b}}
      twice: {value: 1}
      twice: {value: 2}

yaml-unknown-tag:
  template: |
    outputs:
      out: {value: !Ref x}

yaml-two-documents:
  template: |
    description: one
    ---
    description: two

yaml-list-as-key:
  template: |
    outputs:
      out: {value: {[a]: 1}}

yaml-version-is-number:
  template: |
    heat_template_version: 2021

yaml-null-sections:
  template: |
    description:
    parameter_groups:
    parameters:
    resources:
    outputs:
  updates:
    - template: |
        conditions:

yaml-number-resource-name:
  template: |
    resources:
      7: {type: OS::Heat::Value, properties: {value: seven}}
    outputs:
      out: {value: {get_attr: ["7", value]}}

yaml-number-output-name:
  template: |
    outputs:
      7: {value: seven}

hot-in-json:
  template: |
    {"heat_template_version": "2021-04-16", "outputs": {"out": {"value": [1e3, "\ud83d\udd25", "a\/b"]}}}

section-unknown:
  template: |
    mappings: {}

section-is-list:
  template: |
    resources: [a]

output-definitions:
  template: |
    outputs:
      described: {description: 5, value: null}
  updates:
    - template: |
        outputs:
          without-value: {description: Nothing}
    - template: |
        outputs:
          bare: text
    - template: |
        outputs:
          unknown-key: {value: 1, colour: red}
    - template: |
        outputs:
          cfn-key: {Value: 1}

resource-keys-accepted:
  template: |
    parameters:
      policy: {type: string, default: Retain}
    resources:
      first: {type: OS::Heat::None, description: Plain, metadata: {a: [1]}, properties: {}, depends_on: []}
      second: {type: OS::Heat::Value, depends_on: [first, first], deletion_policy: {get_param: policy}, properties: {value: kept}}
    outputs:
      out: {value: {get_attr: [second, value]}}

resource-keys-odd:
  template: |
    resources:
      box: {type: OS::Heat::None}
  updates:
    - template: |
        resources:
          box: null
    - template: |
        resources:
          box: {properties: {}}
    - template: |
        resources:
          box: {type: No::Such::Type}
    - template: |
        resources:
          box: {type: OS::Heat::None, colour: red}
    - template: |
        resources:
          box: {type: OS::Heat::None, properties: [a]}
    - template: |
        resources:
          box: {type: OS::Heat::None, metadata: text}
    - template: |
        resources:
          box: {type: OS::Heat::None, metadata: null}
    - template: |
        resources:
          box: {type: OS::Heat::None, depends_on: null}
    - template: |
        resources:
          box: {type: OS::Heat::None, properties: null}
    - template: |
        resources:
          box: {type: OS::Heat::None, depends_on: ghost}
    - template: |
        resources:
          box: {type: OS::Heat::None, depends_on: box}
    - template: |
        resources:
          box: {type: OS::Heat::None, depends_on: [1]}
    - template: |
        resources:
          box: {type: OS::Heat::None, deletion_policy: Keep}
    - template: |
        resources:
          box: {type: {list_join: ["::", [OS, Heat, None]]}}

resource-name-with-slash:
  template: |
    resources:
      a/b: {type: OS::Heat::None}

resource-cycle:
  template: |
    resources:
      hen: {type: OS::Heat::Value, properties: {value: {get_attr: [egg, value]}}}
      egg: {type: OS::Heat::Value, properties: {value: {get_resource: hen}}}

deletion-policy-lower-case-too-early:
  version: 2016-04-08
  template: |
    resources:
      box: {type: OS::Heat::None, deletion_policy: retain}

deletion-policy-snapshot:
  template: |
    resources:
      box: {type: OS::Heat::Value, deletion_policy: Snapshot, properties: {value: 1}}

update-policy-on-plain-type:
  template: |
    resources:
      box: {type: OS::Heat::Value, update_policy: {pace: slow}, properties: {value: 1}}

external-id:
  template: |
    resources:
      theirs: {type: OS::Heat::TestResource, external_id: outside-1}
    outputs:
      out: {value: {get_resource: theirs}}
  updates:
    - template: |
        resources:
          theirs: {type: OS::Heat::TestResource, external_id: outside-2}
        outputs:
          out: {value: {get_resource: theirs}}

external-id-with-depends-on:
  template: |
    resources:
      first: {type: OS::Heat::None}
      theirs: {type: OS::Heat::None, external_id: outside-1, depends_on: first}

external-id-too-early:
  version: 2016-04-08
  template: |
    resources:
      theirs: {type: OS::Heat::None, external_id: outside-1}

properties-from-function:
  template: |
    parameters:
      props: {type: json, default: {value: computed}}
    resources:
      box: {type: OS::Heat::Value, properties: {get_param: props}}
    outputs:
      out: {value: {get_attr: [box, value]}}
