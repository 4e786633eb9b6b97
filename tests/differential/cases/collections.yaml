repeat-inputs-2016-04:
  version: 2016-04-08
  template: |
    outputs:
      text: {value: {repeat: {for_each: {<n>: [a, é]}, template: <n>-<n>}}}
      keys-and-depth: {value: {repeat: {for_each: {<n>: [a]}, template: {k<n>: [<n>, 1, null, true]}}}}
      product: {value: {repeat: {for_each: {<a>: ["1", "2"], <b>: [x, z]}, template: <a><b>}}}
      product-in-written-order: {value: {repeat: {for_each: {<z>: ["1", "2"], <a>: [x, z]}, template: <z><a>}}}
      value-holds-later-key: {value: {repeat: {for_each: {A: [B], B: [c]}, template: AB}}}
      key-is-prefix: {value: {repeat: {for_each: {K: [x], KK: [z]}, template: KK}}}
      map-items: {value: {repeat: {for_each: {<n>: {q: 1, b: 2}}, template: <n>}}}
      empty-list: {value: {repeat: {for_each: {<n>: []}, template: x}}}
      null-list: {value: {repeat: {for_each: {<n>: null, <m>: [a]}, template: x}}}
      text-for-list: {value: {repeat: {for_each: {<n>: ab}, template: <n>}}}
      number-items: {value: {repeat: {for_each: {<n>: [1]}, template: <n>}}}
      number-items-unused: {value: {repeat: {for_each: {<n>: [1, 2]}, template: 0}}}
      null-item: {value: {repeat: {for_each: {<n>: [null]}, template: <n>}}}
      list-item: {value: {repeat: {for_each: {<n>: [[a]]}, template: <n>}}}
      no-variables: {value: {repeat: {for_each: {}, template: x}}}
      null-template: {value: {repeat: {for_each: {<n>: [a]}, template: null}}}
      function-runs-first: {value: {repeat: {for_each: {<n>: [a]}, template: {digest: [md5, <n>]}}}}
      nested: {value: {repeat: {for_each: {<a>: [p, q]}, template: {repeat: {for_each: {<b>: ["1"]}, template: <a><b>}}}}}
      permutations-ignored: {value: {repeat: {for_each: {<a>: [p, q], <b>: [r, s]}, template: <a><b>, permutations: false}}}

repeat-inputs-2016-10:
  version: 2016-10-14
  template: |
    outputs:
      text: {value: {repeat: {for_each: {<n>: [a, é]}, template: <n>-<n>}}}
      keys-and-depth: {value: {repeat: {for_each: {<n>: [a]}, template: {k<n>: [<n>, 1, null, true]}}}}
      product: {value: {repeat: {for_each: {<a>: ["1", "2"], <b>: [x, z]}, template: <a><b>}}}
      product-in-written-order: {value: {repeat: {for_each: {<z>: ["1", "2"], <a>: [x, z]}, template: <z><a>}}}
      value-holds-later-key: {value: {repeat: {for_each: {A: [B], B: [c]}, template: AB}}}
      key-is-prefix: {value: {repeat: {for_each: {K: [x], KK: [z]}, template: KK}}}
      map-items: {value: {repeat: {for_each: {<n>: {q: 1, b: 2}}, template: <n>}}}
      empty-list: {value: {repeat: {for_each: {<n>: []}, template: x}}}
      null-list: {value: {repeat: {for_each: {<n>: null, <m>: [a]}, template: x}}}
      text-for-list: {value: {repeat: {for_each: {<n>: ab}, template: <n>}}}
      number-items: {value: {repeat: {for_each: {<n>: [1]}, template: <n>}}}
      number-items-unused: {value: {repeat: {for_each: {<n>: [1, 2]}, template: 0}}}
      null-item: {value: {repeat: {for_each: {<n>: [null]}, template: <n>}}}
      list-item: {value: {repeat: {for_each: {<n>: [[a]]}, template: <n>}}}
      no-variables: {value: {repeat: {for_each: {}, template: x}}}
      null-template: {value: {repeat: {for_each: {<n>: [a]}, template: null}}}
      function-runs-first: {value: {repeat: {for_each: {<n>: [a]}, template: {digest: [md5, <n>]}}}}
      nested: {value: {repeat: {for_each: {<a>: [p, q]}, template: {repeat: {for_each: {<b>: ["1"]}, template: <a><b>}}}}}
      permutations-ignored: {value: {repeat: {for_each: {<a>: [p, q], <b>: [r, s]}, template: <a><b>, permutations: false}}}

repeat-permutations:
  version: 2017-09-01
  template: |
    outputs:
      pairs: {value: {repeat: {for_each: {<a>: [p, q], <b>: [r, s]}, template: <a><b>, permutations: false}}}
      product: {value: {repeat: {for_each: {<a>: [p, q], <b>: {r: 1}}, template: <a><b>, permutations: true}}}
      unequal-lengths: {value: {repeat: {for_each: {<a>: [p, q], <b>: [r]}, template: <a><b>, permutations: false}}}
      null-beside-list: {value: {repeat: {for_each: {<a>: [p], <b>: null}, template: <a>, permutations: false}}}
      empty-beside-list: {value: {repeat: {for_each: {<a>: [p], <b>: []}, template: <a>, permutations: false}}}
      map-in-pairs: {value: {repeat: {for_each: {<a>: {p: 1}}, template: <a>, permutations: false}}}
      computed-variables: {value: {repeat: {for_each: {map_merge: [{<a>: [p]}]}, template: <a>}}}

repeat-computed-permutations:
  template: |
    parameters:
      cross: {type: boolean, default: false}
    outputs:
      out: {value: {repeat: {for_each: {<a>: [p]}, template: <a>, permutations: {get_param: cross}}}}

repeat-without-template:
  template: |
    outputs:
      out: {value: {repeat: {for_each: {<a>: [p]}}}}

repeat-list-for-variables:
  template: |
    outputs:
      out: {value: {repeat: {for_each: [p], template: x}}}

map-merge-inputs:
  version: 2016-04-08
  template: |
    parameters:
      maps: {type: json, default: [{a: 1}, {b: 2}]}
    outputs:
      last-wins-shallowly: {value: {map_merge: [{a: {x: 1}, b: 1}, {a: {z: 2}}]}}
      null-value-wins: {value: {map_merge: [{a: 1}, {a: null}]}}
      null-item: {value: {map_merge: [null, {a: 1}]}}
      no-maps: {value: {map_merge: []}}
      computed-arguments: {value: {map_merge: {get_param: maps}}}
      number-and-text-key: {value: {map_merge: [{1: a}, {"1": b}]}}
      list-item: {value: {map_merge: [[]]}}
      empty-text-item: {value: {map_merge: [""]}}
      empty-text-arguments: {value: {map_merge: ""}}
      map-arguments: {value: {map_merge: {a: 1, b: 2}}}
      null-arguments: {value: {map_merge: null}}

map-replace-inputs:
  version: 2016-10-14
  template: |
    outputs:
      both: {value: {map_replace: [{a: x, b: w}, {keys: {a: é}, values: {w: [1]}}]}}
      swap-keys: {value: {map_replace: [{a: 1, b: 2}, {keys: {a: b, b: a}}]}}
      onto-existing-key: {value: {map_replace: [{a: 1, b: 2}, {keys: {a: b}}]}}
      two-onto-one: {value: {map_replace: [{a: 1, b: 2}, {keys: {a: c, b: c}}]}}
      onto-itself: {value: {map_replace: [{a: 1}, {keys: {a: a}}]}}
      null-new-key: {value: {map_replace: [{a: 1}, {keys: {a: null}}]}}
      number-new-key: {value: {map_replace: [{a: 1}, {keys: {a: 5}}]}}
      list-new-key: {value: {map_replace: [{a: 1}, {keys: {a: [b]}}]}}
      null-new-value: {value: {map_replace: [{a: x}, {values: {x: null}}]}}
      number-value: {value: {map_replace: [{a: 1, b: "1"}, {values: {1: one}}]}}
      nested-values-stay: {value: {map_replace: [{a: [x], b: {a: x}}, {values: {x: z}}]}}
      null-map: {value: {map_replace: [null, {keys: {a: b}}]}}
      null-rules: {value: {map_replace: [{a: 1}, null]}}
      null-keys: {value: {map_replace: [{a: 1}, {keys: null}]}}
      unknown-rule: {value: {map_replace: [{a: 1}, {names: {}}]}}
      list-for-map: {value: {map_replace: [[a], {}]}}
      one-argument: {value: {map_replace: [{a: 1}]}}
      three-arguments: {value: {map_replace: [{a: 1}, {}, {}]}}
      map-arguments: {value: {map_replace: {a: 1, b: 2}}}

filter-inputs:
  version: 2017-02-24
  template: |
    outputs:
      plain: {value: {filter: [[b, null], [a, b, null, b, ""]]}}
      one-and-true: {value: {filter: [[1], [1, true, 1.0, "1", 0]]}}
      collections: {value: {filter: [[{a: 1}, []], [{a: 1}, {a: 2}, [], {}]]}}
      null-values: {value: {filter: [null, [a]]}}
      empty-text-values: {value: {filter: ["", [a, ""]]}}
      text-values: {value: {filter: [a, [a]]}}
      null-list: {value: {filter: [[a], null]}}
      empty-text-list: {value: {filter: [[a], ""]}}
      empty-map-list: {value: {filter: [[a], {}]}}
      zero-list: {value: {filter: [[a], 0]}}
      text-list: {value: {filter: [[a], abc]}}
      bad-values-and-empty-list: {value: {filter: [a, []]}}

filter-three-arguments:
  template: |
    outputs:
      out: {value: {filter: [[a], [a], [b]]}}

list-concat-inputs:
  version: 2017-09-01
  template: |
    parameters:
      lists: {type: json, default: [[1], [1, 2]]}
    outputs:
      plain: {value: {list_concat: [[a, [b]], null, [], [null, a]]}}
      no-lists: {value: {list_concat: []}}
      computed-arguments: {value: {list_concat: {get_param: lists}}}
      text-item: {value: {list_concat: [[a], b]}}
      empty-text-item: {value: {list_concat: [[a], ""]}}
      map-item: {value: {list_concat: [{}]}}
      null-arguments: {value: {list_concat: null}}
      text-arguments: {value: {list_concat: ab}}
      unique-keeps-first: {value: {list_concat_unique: [[c, a, c], [b, a]]}}
      unique-one-and-true: {value: {list_concat_unique: [[1, true, 1.0, "1"], [false, 0, null, null]]}}
      unique-collections: {value: {list_concat_unique: [[{a: 1, b: 2}, [1]], [{b: 2, a: 1}, [1]]]}}
      unique-text-item: {value: {list_concat_unique: [a]}}

contains-inputs:
  version: 2017-09-01
  template: |
    outputs:
      present: {value: {contains: [é, [a, é]]}}
      absent: {value: {contains: [z, []]}}
      number-and-text: {value: {contains: [1, ["1"]]}}
      one-and-true: {value: {contains: [true, [1]]}}
      null-item: {value: {contains: [null, [null]]}}
      map-item: {value: {contains: [{a: 1}, [{a: 1}]]}}
      substring: {value: {contains: [ell, bellow]}}
      empty-substring: {value: {contains: ["", ""]}}
      number-in-text: {value: {contains: [1, a1]}}
      in-map: {value: {contains: [a, {a: 1}]}}
      in-null: {value: {contains: [a, null]}}

contains-one-argument:
  template: |
    outputs:
      out: {value: {contains: [a]}}

yaql-inputs:
  version: 2016-10-14
  template: |
    outputs:
      sum: {value: {yaql: {expression: $.data.sum(), data: [4, 5.5]}}}
      where-select: {value: {yaql: {expression: "$.data.where($.n > 1).select($.k)", data: [{k: a, n: 1}, {k: b, n: 2}]}}}
      without-data: {value: {yaql: {expression: $.data}}}
      null-data: {value: {yaql: {expression: $.data, data: null}}}
      root: {value: {yaql: {expression: $, data: 1}}}
      missing-key: {value: {yaql: {expression: $.data.x, data: {a: 1}}}}
      get-with-default: {value: {yaql: {expression: "$.data.get(x, 3)", data: {a: 1}}}}
      integer-division: {value: {yaql: {expression: 7 / 2}}}
      division-by-zero: {value: {yaql: {expression: 1 / 0}}}
      unknown-function: {value: {yaql: {expression: sparkle(1)}}}
      non-ascii: {value: {yaql: {expression: $.data.toUpper(), data: straße}}}
      dict: {value: {yaql: {expression: "dict(a => [1, null])"}}}
      set: {value: {yaql: {expression: "[3, 3].toSet().toList()"}}}
      group-by: {value: {yaql: {expression: "$.data.groupBy($[0], $[1])", data: [[a, 1], [a, 2]]}}}
      two-hundred-items: {value: {yaql: {expression: range(200).sum()}}}
      too-many-items: {value: {yaql: {expression: range(201).sum()}}}
      too-much-memory: {value: {yaql: {expression: "len('x' * 20000)"}}}
      computed-expression: {value: {yaql: {expression: {list_join: [" + ", ["1", "2"]]}}}}
      computed-bad-expression: {value: {yaql: {expression: {list_join: ["", ["1 +"]]}}}}

yaql-syntax-error:
  template: |
    outputs:
      out: {value: {yaql: {expression: "1 +"}}}

yaql-number-expression:
  template: |
    outputs:
      out: {value: {yaql: {expression: 4}}}

yaql-unknown-key:
  template: |
    outputs:
      out: {value: {yaql: {expression: "1", context: {}}}}
