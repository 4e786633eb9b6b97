value-as-string:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {type: string, value: 5}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  updates:
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: string, value: true}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: string, value: 1.5}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: string, value: [a]}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: string, value: null}}
        outputs:
          out: {value: {get_attr: [box, value]}}

value-as-number:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {type: number, value: "2.50"}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  updates:
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: number, value: "7"}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: number, value: true}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: number, value: word}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: number, value: null}}
        outputs:
          out: {value: {get_attr: [box, value]}}

value-as-boolean:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {type: boolean, value: "FALSE"}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  updates:
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: boolean, value: "yes"}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: boolean, value: 1}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: boolean, value: null}}
        outputs:
          out: {value: {get_attr: [box, value]}}

value-as-list:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {type: comma_delimited_list, value: [1, {a: b}]}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  updates:
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: comma_delimited_list, value: "a,b"}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: comma_delimited_list, value: {a: b}}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: comma_delimited_list, value: null}}
        outputs:
          out: {value: {get_attr: [box, value]}}

value-as-json:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {type: json, value: {a: 1}}}
    outputs:
      out: {value: {get_attr: [box, value]}}
  updates:
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: json, value: '{"a": 2}'}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: json, value: [1]}}
        outputs:
          out: {value: {get_attr: [box, value]}}
    - template: |
        resources:
          box: {type: OS::Heat::Value, properties: {type: json, value: null}}
        outputs:
          out: {value: {get_attr: [box, value]}}

value-untyped:
  template: |
    resources:
      nothing: {type: OS::Heat::Value, properties: {value: null}}
      falsy: {type: OS::Heat::Value, properties: {value: [0, "", false, {}]}}
    outputs:
      nothing: {value: {get_attr: [nothing, value]}}
      falsy: {value: {get_attr: [falsy, value]}}

value-unknown-type:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {type: list, value: []}}

value-unknown-property:
  template: |
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1, colour: red}}

none-takes-anything:
  template: |
    resources:
      blank: {type: OS::Heat::None, properties: {a: {get_param: ghost}, b: [1]}}
    outputs:
      attribute: {value: {get_attr: [blank, whatever, 0]}}
      show: {value: {get_attr: [blank, show]}}

random-string-lengths:
  template: |
    resources:
      plain: {type: OS::Heat::RandomString}
      short: {type: OS::Heat::RandomString, properties: {length: "5", character_classes: [{class: digits, min: 5}]}}
      fixed: {type: OS::Heat::RandomString, properties: {length: 3, character_sequences: [{sequence: é}]}}
    outputs:
      plain: {value: {yaql: {expression: len($.data), data: {get_attr: [plain, value]}}}}
      digits: {value: {yaql: {expression: "$.data.matches('^[0-9]{5}$')", data: {get_attr: [short, value]}}}}
      fixed: {value: {yaql: {expression: "[len($.data), $.data.indexOf('é') >= 0]", data: {get_attr: [fixed, value]}}}}
      reference-is-value: {value: {contains: [{get_resource: plain}, [{get_attr: [plain, value]}]]}}

random-string-minimums-exceed-length:
  template: |
    resources:
      word: {type: OS::Heat::RandomString, properties: {length: 2, character_classes: [{class: digits, min: 3}]}}

random-string-too-long:
  template: |
    resources:
      word: {type: OS::Heat::RandomString, properties: {length: 513}}

test-resource-fails-and-recovers:
  template: |
    parameters:
      fail: {type: boolean, default: true}
    resources:
      plain: {type: OS::Heat::TestResource}
      box: {type: OS::Heat::TestResource, properties: {value: 7, fail: {get_param: fail}}}
    outputs:
      out: {value: [{get_attr: [plain, output]}, {get_attr: [box, output]}]}
  updates:
    - parameters: {fail: false}

delay-short:
  template: |
    resources:
      pause: {type: OS::Heat::Delay, properties: {min_wait: 0.1, max_jitter: 0, actions: [CREATE]}}
    outputs:
      out: {value: {get_attr: [pause]}}

delay-negative:
  template: |
    resources:
      pause: {type: OS::Heat::Delay, properties: {min_wait: -1}}

software-config-text:
  template: |
    resources:
      script: {type: OS::Heat::SoftwareConfig, properties: {group: script, config: "echo é\n", inputs: [{name: a, default: 1}], outputs: [{name: b}], options: {k: v}}}
      empty: {type: OS::Heat::SoftwareConfig}
      tree: {type: OS::Heat::StructuredConfig, properties: {config: {run: {get_input: a}, n: [1]}}}
    outputs:
      script: {value: {get_attr: [script, config]}}
      empty: {value: {get_attr: [empty, config]}}
      tree: {value: {get_attr: [tree, config]}}
      reference-length: {value: {yaql: {expression: len($.data), data: {get_resource: script}}}}

software-config-input-without-name:
  template: |
    resources:
      script: {type: OS::Heat::SoftwareConfig, properties: {inputs: [{default: 1}]}}

cloud-config-text:
  template: |
    resources:
      full: {type: OS::Heat::CloudConfig, properties: {cloud_config: {z: [1, {b: null}], a: "yes", mode: "0644", lines: "one\ntwo\n", name: Åsa, none: {}, day: "2031-03-04"}}}
      empty: {type: OS::Heat::CloudConfig}
    outputs:
      full: {value: {get_attr: [full, config]}}
      empty: {value: {get_attr: [empty, config]}}

multipart-mime-pieces:
  template: |
    resources:
      cloud: {type: OS::Heat::CloudConfig, properties: {cloud_config: {a: 1}}}
      inner: {type: OS::Heat::MultipartMime, properties: {parts: [{config: {get_resource: cloud}}, {config: plain, filename: setup.sh}, {config: é, subtype: x-shellscript}]}}
      outer: {type: OS::Heat::MultipartMime, properties: {parts: [{config: {get_resource: inner}, type: multipart}]}}
    outputs:
      inner: {value: {yaql: {expression: "regex('=+[0-9]+==').replace($.data, B)", data: {get_attr: [inner, config]}}}}
      outer: {value: {yaql: {expression: "regex('=+[0-9]+==').replace($.data, B)", data: {get_attr: [outer, config]}}}}

deployment-without-signal:
  template: |
    resources:
      script: {type: OS::Heat::SoftwareConfig, properties: {config: run, outputs: [{name: result}]}}
      deploy: {type: OS::Heat::SoftwareDeployment, properties: {config: {get_resource: script}, server: server-1, signal_transport: NO_SIGNAL, input_values: {a: 1}}}
    outputs:
      stdout: {value: {get_attr: [deploy, deploy_stdout]}}
      status: {value: {get_attr: [deploy, deploy_status_code]}}
      result: {value: {get_attr: [deploy, result]}}

deployment-group-without-signal:
  template: |
    resources:
      script: {type: OS::Heat::SoftwareConfig, properties: {config: run}}
      deploy: {type: OS::Heat::SoftwareDeploymentGroup, properties: {config: {get_resource: script}, servers: {a: server-1, b: server-2}, signal_transport: NO_SIGNAL}}
    outputs:
      stdouts: {value: {get_attr: [deploy, deploy_stdouts]}}
      codes: {value: {get_attr: [deploy, deploy_status_codes]}}
