string-parameter-values:
  template: |
    parameters:
      given: {type: string}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: grüß}
  updates:
    - parameters: {given: ""}
    - parameters: {given: 12}
    - parameters: {given: 1.50}
    - parameters: {given: true}
    - parameters: {given: [a, 1]}
    - parameters: {given: {a: 1}}
    - parameters: {given: null}

number-parameter-values:
  template: |
    parameters:
      given: {type: number}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "7"}
  updates:
    - parameters: {given: "-2.50"}
    - parameters: {given: "1e3"}
    - parameters: {given: " 8 "}
    - parameters: {given: "010"}
    - parameters: {given: "1_000"}
    - parameters: {given: "٣"}
    - parameters: {given: 3.0}
    - parameters: {given: 2.7}
    - parameters: {given: true}
    - parameters: {given: "0x10"}
    - parameters: {given: ""}
    - parameters: {given: [1]}
    - parameters: {given: 123456789012345678901234567890}

boolean-parameter-values:
  template: |
    parameters:
      given: {type: boolean}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "YES"}
  updates:
    - parameters: {given: "t"}
    - parameters: {given: "n"}
    - parameters: {given: "Off"}
    - parameters: {given: " true "}
    - parameters: {given: 1}
    - parameters: {given: "0"}
    - parameters: {given: 2}
    - parameters: {given: 1.0}
    - parameters: {given: ""}
    - parameters: {given: maybe}
    - parameters: {given: []}

list-parameter-values:
  template: |
    parameters:
      given: {type: comma_delimited_list}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "a, b ,,é"}
  updates:
    - parameters: {given: ""}
    - parameters: {given: ","}
    - parameters: {given: [1, true, null, 2.5]}
    - parameters: {given: [[a], {k: v}]}
    - parameters: {given: []}
    - parameters: {given: '["a", "b"]'}
    - parameters: {given: 5}
    - parameters: {given: {a: b}}

json-parameter-values:
  template: |
    parameters:
      given: {type: json}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: '{"a": [1, null]}'}
  updates:
    - parameters: {given: [1, {b: é}]}
    - parameters: {given: ""}
    - parameters: {given: "3"}
    - parameters: {given: 4}
    - parameters: {given: false}
    - parameters: {given: "null"}
    - parameters: {given: '"word"'}
    - parameters: {given: word}
    - parameters: {given: "{'a': 1}"}
    - parameters: {given: {}}

constraint-length-of-text:
  template: |
    parameters:
      given: {type: string, constraints: [{length: {min: 2, max: 3}}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: éèê}
  updates:
    - parameters: {given: a}
    - parameters: {given: abcd}
    - parameters: {given: 12}
    - parameters: {given: ""}

constraint-length-of-list:
  template: |
    parameters:
      given: {type: comma_delimited_list, constraints: [{length: {max: 2}}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "long,words"}
  updates:
    - parameters: {given: "a,b,"}
    - parameters: {given: ""}

constraint-length-of-json:
  template: |
    parameters:
      given: {type: json, constraints: [{length: {min: 2}}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: {a: 1, b: 2}}
  updates:
    - parameters: {given: '{"long": 1}'}
    - parameters: {given: [1, 2]}
    - parameters: {given: 5}

constraint-range:
  template: |
    parameters:
      given: {type: number, constraints: [{range: {min: -1, max: 2.5}}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: -1}
  updates:
    - parameters: {given: "2.5"}
    - parameters: {given: 2.51}
    - parameters: {given: "-1.1"}

constraint-modulo:
  template: |
    parameters:
      given: {type: number, constraints: [{modulo: {step: 3, offset: 1}}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: 4}
  updates:
    - parameters: {given: -2}
    - parameters: {given: "7.0"}
    - parameters: {given: 3}
    - parameters: {given: 4.5}

constraint-allowed-texts:
  template: |
    parameters:
      given: {type: string, constraints: [{allowed_values: [red, 1, true]}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: red}
  updates:
    - parameters: {given: "1"}
    - parameters: {given: "True"}
    - parameters: {given: "true"}
    - parameters: {given: Red}

constraint-allowed-numbers:
  template: |
    parameters:
      given: {type: number, constraints: [{allowed_values: [1, "2", 3.5]}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "1.0"}
  updates:
    - parameters: {given: 2}
    - parameters: {given: "3.5"}
    - parameters: {given: 4}

constraint-allowed-list-items:
  template: |
    parameters:
      given: {type: comma_delimited_list, constraints: [{allowed_values: [a, b, 1]}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "b,a,a"}
  updates:
    - parameters: {given: ""}
    - parameters: {given: "a, b"}
    - parameters: {given: "1"}

constraint-allowed-boolean:
  template: |
    parameters:
      given: {type: boolean, constraints: [{allowed_values: [true]}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "yes"}
  updates:
    - parameters: {given: false}

constraint-pattern:
  template: |
    parameters:
      given: {type: string, constraints: [{allowed_pattern: 'a|ab|\d+'}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: a}
  updates:
    - parameters: {given: ab}
    - parameters: {given: "12"}
    - parameters: {given: "12x"}
    - parameters: {given: "12\n"}
    - parameters: {given: "٣"}
    - parameters: {given: 12}

constraint-ip-addr:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: ip_addr}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: 192.0.2.1}
  updates:
    - parameters: {given: "2001:DB8::1"}
    - parameters: {given: "192.0.2"}
    - parameters: {given: 192.0.2.01}
    - parameters: {given: 192.0.2.256}
    - parameters: {given: 192.0.2.0/24}
    - parameters: {given: "::ffff:192.0.2.1"}
    - parameters: {given: "fe80::1%eth0"}
    - parameters: {given: " 192.0.2.1"}
    - parameters: {given: ""}

constraint-mac-addr:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: mac_addr}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "02:00:5E:aa:bb:cc"}
  updates:
    - parameters: {given: 02-00-5e-aa-bb-cc}
    - parameters: {given: 0200.5eaa.bbcc}
    - parameters: {given: 02005eaabbcc}
    - parameters: {given: "2:0:5e:a:b:c"}
    - parameters: {given: "02:00:5e:aa:bb"}
    - parameters: {given: "02:00:5e:aa:bb:gg"}
    - parameters: {given: ""}

constraint-net-cidr:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: net_cidr}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: 192.0.2.0/24}
  updates:
    - parameters: {given: 192.0.2.7/24}
    - parameters: {given: 192.0.2.0}
    - parameters: {given: 192.0.2.0/33}
    - parameters: {given: "2001:db8::/32"}
    - parameters: {given: 192.0.2.0/255.255.255.0}
    - parameters: {given: 10/8}
    - parameters: {given: "192.0.2.0/ 24"}

constraint-ip-or-cidr:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: ip_or_cidr}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: 192.0.2.1}
  updates:
    - parameters: {given: 192.0.2.0/24}
    - parameters: {given: "::/0"}
    - parameters: {given: 192.0.2.0/}
    - parameters: {given: shop}

constraint-dns-name:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: dns_name}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: shop}
  updates:
    - parameters: {given: a.b.invalid.}
    - parameters: {given: A-1.invalid}
    - parameters: {given: "-a"}
    - parameters: {given: a_b}
    - parameters: {given: a..b}
    - parameters: {given: a.123}
    - parameters: {given: "123"}
    - parameters: {given: ""}
    - parameters: {given: bücher}
    - parameters: {given: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}

constraint-rel-dns-name:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: rel_dns_name}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: shop}
  updates:
    - parameters: {given: a.b}
    - parameters: {given: shop.}
    - parameters: {given: ""}

constraint-dns-domain:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: dns_domain}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: shop.invalid.}
  updates:
    - parameters: {given: shop.invalid}
    - parameters: {given: "."}
    - parameters: {given: ""}

constraint-iso-8601:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: iso_8601}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "2031-03-04T05:06:07Z"}
  updates:
    - parameters: {given: "2031-03-04"}
    - parameters: {given: "2031"}
    - parameters: {given: "20310304T050607+0130"}
    - parameters: {given: "2031-03-04 05:06"}
    - parameters: {given: "2031-02-30"}
    - parameters: {given: "2031-W10-2"}
    - parameters: {given: soon}
    - parameters: {given: ""}

constraint-cron-expression:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: cron_expression}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: "*/5 1-3 * jan mon"}
  updates:
    - parameters: {given: "* * * * * *"}
    - parameters: {given: "@daily"}
    - parameters: {given: "0 0 L * *"}
    - parameters: {given: "* * * *"}
    - parameters: {given: "60 * * * *"}
    - parameters: {given: ""}

constraint-timezone:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: timezone}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: Europe/Oslo}
  updates:
    - parameters: {given: UTC}
    - parameters: {given: europe/oslo}
    - parameters: {given: Etc/GMT+3}
    - parameters: {given: Moon/Base}
    - parameters: {given: "+01:00"}
    - parameters: {given: ""}

constraint-json-string:
  template: |
    parameters:
      given: {type: string, constraints: [{custom_constraint: json_string}]}
    outputs:
      out: {value: {get_param: given}}
  parameters: {given: '{"a": 1}'}
  updates:
    - parameters: {given: "3"}
    - parameters: {given: "{a: 1}"}
    - parameters: {given: ""}

parameter-defaults-are-coerced:
  template: |
    parameters:
      text-from-number: {type: string, default: 1.10}
      text-from-boolean: {type: string, default: yes}
      number-from-text: {type: number, default: "4"}
      boolean-from-number: {type: boolean, default: 0}
      list-from-list: {type: comma_delimited_list, default: [1, no, null]}
      list-from-empty: {type: comma_delimited_list, default: ""}
      json-from-text: {type: json, default: '[1]'}
      json-from-empty: {type: json, default: ""}
      json-number-keys: {type: json, default: {1: a}}
      secret: {type: string, default: hush, hidden: true, label: Secret, description: Kept quiet, tags: [a]}
    outputs:
      texts: {value: [{get_param: text-from-number}, {get_param: text-from-boolean}]}
      scalars: {value: [{get_param: number-from-text}, {get_param: boolean-from-number}]}
      lists: {value: [{get_param: list-from-list}, {get_param: list-from-empty}]}
      json: {value: [{get_param: json-from-text}, {get_param: json-from-empty}, {get_param: json-number-keys}]}
      hidden: {value: {get_param: secret}}

parameter-unused-and-not-given:
  template: |
    parameters:
      needed: {type: string, default: null}

parameter-given-and-not-declared:
  template: |
    outputs:
      out: {value: 1}
  parameters: {stray: 1}

parameter-type-unknown:
  template: |
    parameters:
      size: {type: integer, default: 1}

parameter-key-unknown:
  template: |
    parameters:
      size: {type: number, default: 1, required: false}

parameter-bad-default-overridden:
  template: |
    parameters:
      size: {type: number, default: 9, constraints: [{range: {max: 5}}]}
    outputs:
      out: {value: {get_param: size}}
  parameters: {size: 1}

parameter-bad-custom-default-overridden:
  template: |
    parameters:
      address: {type: string, default: none, constraints: [{custom_constraint: ip_addr}]}
    outputs:
      out: {value: {get_param: address}}
  parameters: {address: 192.0.2.1}

constraint-definitions:
  template: |
    parameters:
      given: {type: number, default: 4, constraints: [{range: {min: "1"}, description: Positive}]}
    outputs:
      out: {value: {get_param: given}}
  updates:
    - template: |
        parameters:
          given: {type: string, default: "4", constraints: [{range: {min: 1}}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: number, default: 4, constraints: [{length: {min: 1}}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: number, default: 4, constraints: [{range: {}}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: number, default: 4, constraints: [{range: {min: 1}, allowed_values: [5]}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: number, default: 4, constraints: {range: {min: 1}}}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: number, default: 4, constraints: [{description: Nothing}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: number, default: 4, constraints: [{modulo: {step: 2}}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: number, default: 4, constraints: [{modulo: {step: 2, offset: 2}}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: number, default: 4, constraints: null}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: string, default: a, constraints: [{custom_constraint: no.such}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: string, default: a, constraints: [{allowed_pattern: "("}]}
        outputs:
          out: {value: {get_param: given}}
    - template: |
        parameters:
          given: {type: string, default: a, constraints: [{allowed_values: abc}]}
        outputs:
          out: {value: {get_param: given}}

parameter-groups:
  template: |
    parameter_groups: [{label: Main, description: All of it, parameters: [a]}, {parameters: []}]
    parameters:
      a: {type: number, default: 1}
  updates:
    - template: |
        parameter_groups: [{parameters: [a]}, {parameters: [a]}]
        parameters:
          a: {type: number, default: 1}
    - template: |
        parameter_groups: [{parameters: [ghost]}]
        parameters:
          a: {type: number, default: 1}
    - template: |
        parameter_groups: [{label: Empty}]
        parameters:
          a: {type: number, default: 1}
    - template: |
        parameter_groups: [{parameters: a}]
        parameters:
          a: {type: number, default: 1}
    - template: |
        parameter_groups: {parameters: [a]}
        parameters:
          a: {type: number, default: 1}
    - template: |
        parameter_groups: [{parameters: [a, OS::stack_name], colour: red}]
        parameters:
          a: {type: number, default: 1}

parameter-immutable:
  template: |
    parameters:
      size: {type: number, default: 1, immutable: true}
    outputs:
      out: {value: {get_param: size}}
  parameters: {size: 2}
  updates:
    - parameters: {size: 2}
    - parameters: {size: "2"}
    - parameters: {size: 3}
    - parameters: {}
    - template: |
        parameters:
          size: {type: number, default: 1}
        outputs:
          out: {value: {get_param: size}}

pseudo-parameters:
  template: |
    outputs:
      name: {value: {get_param: OS::stack_name}}
      id-length: {value: {yaql: {expression: len($.data), data: {get_param: OS::stack_id}}}}
      project-is-text: {value: {yaql: {expression: isString($.data), data: {get_param: OS::project_id}}}}
      aws-name: {value: {get_param: AWS::StackName}}
      aws-region: {value: {get_param: AWS::Region}}

pseudo-parameter-declared:
  template: |
    parameters:
      OS::stack_name: {type: string, default: mine}
    outputs:
      out: {value: {get_param: OS::stack_name}}
