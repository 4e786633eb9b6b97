functions-known-in-2014-10-16:
  version: 2014-10-16
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-2015-04-30:
  version: 2015-04-30
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-2015-10-15:
  version: 2015-10-15
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-2016-04-08:
  version: 2016-04-08
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-newton:
  version: newton
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-ocata:
  version: ocata
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-pike:
  version: pike
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-queens:
  version: queens
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-rocky:
  version: rocky
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

functions-known-in-wallaby:
  version: wallaby
  template: |
    outputs:
      digest: {value: {digest: [md5, a]}}
      repeat: {value: {repeat: {for_each: {X: [a]}, template: X}}}
      str-split: {value: {str_split: [/, a/b]}}
      map-merge: {value: {map_merge: [{a: 1}]}}
      map-replace: {value: {map_replace: [{a: 1}, {}]}}
      yaql: {value: {yaql: {expression: "1"}}}
      if: {value: {if: [true, 1, 2]}}
      filter: {value: {filter: [[a], [a, b]]}}
      strict: {value: {str_replace_strict: {template: a, params: {a: b}}}}
      vstrict: {value: {str_replace_vstrict: {template: a, params: {a: b}}}}
      make-url: {value: {make_url: {path: a}}}
      list-concat: {value: [{list_concat: [[a]]}, {list_concat_unique: [[a, a]]}]}
      contains: {value: {contains: [a, [a]]}}
      never-in-hot: {value: [{Fn::GetAtt: [a, b]}, {Fn::FindInMap: [a, b, c]}, {Fn::If: [a, b, c]}]}

version-name-too-old:
  version: mitaka
  template: |
    outputs:
      out: {value: 1}

version-unknown-date:
  version: 2019-01-01
  template: |
    outputs:
      out: {value: 1}

version-given-twice:
  template: |
    heat_template_version: 2021-04-16
    AWSTemplateFormatVersion: 2010-09-09

ref-after-removal:
  version: 2014-10-16
  template: |
    parameters:
      word: {type: string, default: a}
    outputs:
      out: {value: {Ref: word}}

fn-join-after-removal:
  version: 2014-10-16
  template: |
    outputs:
      out: {value: {Fn::Join: [",", [a]]}}

fn-select-before-removal:
  version: 2015-04-30
  template: |
    outputs:
      out: {value: {Fn::Select: [1, [a, b]]}}

fn-select-after-removal:
  version: 2015-10-15
  template: |
    outputs:
      out: {value: {Fn::Select: [1, [a, b]]}}

fn-select-inputs:
  version: 2013-05-23
  template: |
    outputs:
      index: {value: {Fn::Select: [1, [a, b]]}}
      text-index: {value: {Fn::Select: ["0", [a, b]]}}
      negative-index: {value: {Fn::Select: [-1, [a, b]]}}
      float-index: {value: {Fn::Select: [1.7, [a, b]]}}
      boolean-index: {value: {Fn::Select: [true, [a, b]]}}
      word-index: {value: {Fn::Select: [x, [a, b]]}}
      null-index: {value: {Fn::Select: [null, [a]]}}
      past-the-end: {value: {Fn::Select: [2, [a, b]]}}
      key: {value: {Fn::Select: [k, {k: [1]}]}}
      missing-key: {value: {Fn::Select: [x, {k: 1}]}}
      number-key: {value: {Fn::Select: [1, {"1": a}]}}
      json-map: {value: {Fn::Select: [k, '{"k": 2}']}}
      json-list: {value: {Fn::Select: [0, '[null]']}}
      json-text: {value: {Fn::Select: [0, '"ab"']}}
      not-json: {value: {Fn::Select: [0, "a,b"]}}
      empty-text: {value: {Fn::Select: [0, ""]}}
      null-list: {value: {Fn::Select: [0, null]}}
      number-list: {value: {Fn::Select: [0, 5]}}

fn-text-functions:
  version: 2013-05-23
  template: |
    parameters:
      comma: {type: string, default: ","}
    resources:
      box: {type: OS::Heat::Value, properties: {value: 1}}
    outputs:
      ref-parameter: {value: {Ref: comma}}
      ref-resource: {value: {Fn::Select: [3, {Fn::Split: ["-", {Ref: box}]}]}}
      join: {value: {Fn::Join: [{Ref: comma}, [é, null, b]]}}
      join-number: {value: {Fn::Join: [",", [1]]}}
      join-null: {value: {Fn::Join: [",", null]}}
      split: {value: {Fn::Split: [",", "a,,é"]}}
      split-null: {value: {Fn::Split: [",", null]}}
      split-empty-delimiter: {value: {Fn::Split: ["", ab]}}
      split-computed-delimiter: {value: {Fn::Split: [{Ref: comma}, "a,b"]}}
      replace: {value: {Fn::Replace: [{$a: 1, $ab: null, $c: false}, $a $ab $c]}}
      replace-list: {value: {Fn::Replace: [{$a: [1]}, $a]}}
      base64: {value: {Fn::Base64: grüß}}
      base64-number: {value: {Fn::Base64: 1}}
      base64-null: {value: {Fn::Base64: null}}
      members: {value: {Fn::MemberListToMap: [K, V, [.member.0.K=colour, .member.0.V=a=b, .member.5.K=size, .member.5.V=""]]}}
      members-unpaired: {value: {Fn::MemberListToMap: [K, V, [.member.0.K=lonely, .member.1.V=orphan, other=1]]}}
      members-empty: {value: {Fn::MemberListToMap: [K, V, []]}}
      members-without-equals: {value: {Fn::MemberListToMap: [K, V, [plain]]}}
      members-number: {value: {Fn::MemberListToMap: [K, V, [1]]}}
      members-null: {value: {Fn::MemberListToMap: [K, V, null]}}

fn-select-three-arguments:
  version: 2013-05-23
  template: |
    outputs:
      out: {value: {Fn::Select: [0, [a], b]}}

fn-replace-list-for-map:
  version: 2013-05-23
  template: |
    outputs:
      out: {value: {Fn::Replace: [[a], a]}}
