# Where Hearth answers otherwise than Heat, under the heading that docs/compatibility.md gives.
# Each entry is "case/step" or "case/step/output", with Hearth's answer.

A value that is given wins:
  environment-order/0/out: {"value": ["first", "second", "request", "first"]}
  strategy-odd-inputs/6/out: {"value": ["request", 100, ["d"], {"d": 1}]}

Faults are found sooner:
  child-constraint-broken-by-attribute/0: "refused"
  wrong-type-from-attribute-in-property/0: "refused"

Attributes can go anywhere:
  digest-of-attribute-in-property/0: {"out": {"value": "ceb20772e0c9d240c75eb26b0e37abee"}}
  fn-text-functions/0/split-computed-delimiter: {"value": ["a", "b"]}
  get-attr-name-from-attribute/0: {"out": {"value": 5}}
  get-attr-path-from-attribute/0: {"in-output": {"value": 2}, "in-property": {"value": 2}}
  properties-from-function/0: {"out": {"value": "computed"}}
  template-from-attribute-in-property/0: {"out": {"value": "hi Bo"}}

Empty is the same as absent:
  environment-odd-texts/2: {"out": {"value": "template"}}
  parameter-groups/3: {}
  resource-condition-null/0: {}
  resource-keys-odd/7: {}
  resource-keys-odd/8: {}
  resource-keys-odd/9: {}
  yaml-null-sections/1: {}

Values are converted first:
  child-boolean-from-yes/0: {"text": {"value": true}}
  child-json-from-number/0: {"number": {"value": 5}}
  child-list-of-numbers/0: {"numbers": {"value": ["1", "2.5", "True"]}}
  child-string-from-float/0: {"float": {"value": "1.5"}}
  constraint-allowed-list-items/3: {"out": {"value": ["1"]}}
  constraint-iso-8601/6: {"out": {"value": "2031-W10-2"}}
  constraint-length-of-text/3: {"out": {"value": "12"}}
  constraint-pattern/6: {"out": {"value": "12"}}
  list-parameter-values/7: {"out": {"value": ["5"]}}
  parameter-immutable/2: {"out": {"value": 2}}
  strategy-odd-inputs/1: {"out": {"value": ["d", 3, ["d"], {"d": 1}]}}
  strategy-odd-inputs/2: {"out": {"value": ["d", 100, ["a", "b"], {"d": 1}]}}
  value-as-boolean/1: {"out": {"value": "yes"}}
  value-as-boolean/2: {"out": {"value": 1}}
  value-as-string/2: {"out": {"value": 1.5}}

A fault in what is unused stops nothing:
  cfn-name-of-parameter-and-resource/0: {}
  cfn-not-without-list/0: {}
  condition-equals-of-three/0: {}
  condition-unused-and-not-boolean/0: {"out": {"value": 1}}
  parameter-bad-default-overridden/0: {"out": {"value": 1}}
  resource-keys-odd/5: {}

An external resource can change:
  external-id-with-depends-on/0: {}
  external-id/1: {"out": {"value": "outside-2"}}

yaql is bounded by time and memory:
  yaql-inputs/0/too-many-items: {"value": 20100}
  yaql-inputs/0/too-much-memory: {"value": 20000}

An omitted `data` is an empty map:
  if-two-arguments/0/as-yaql-data: {"value": {}}

Nested MIME parts are kept as they are:
  multipart-mime-pieces/0/outer: {"value": "Content-Type: multipart/mixed; boundary=\"B\"\nMIME-Version: 1.0\n\n--B\nContent-Type: text/plain; charset=\"us-ascii\"\nMIME-Version: 1.0\nContent-Transfer-Encoding: 7bit\n\n#cloud-config\na: 1\n\n--B\nContent-Type: text/setup; charset=\"us-ascii\"\nMIME-Version: 1.0\nContent-Transfer-Encoding: 7bit\nContent-Disposition: attachment; filename=\"setup.sh\"\n\nplain\n--B\nContent-Type: text/x-shellscript; charset=\"utf-8\"\nMIME-Version: 1.0\nContent-Transfer-Encoding: base64\n\nw6k=\n\n--B--\n"}

A cloud-config has no anchors:
  cloud-config-with-a-value-twice/0/c: {"value": "#cloud-config\nx:\n- a\ny:\n- a\nz: \"\\xE9\\nb\\n\"\n"}
