list-join-inputs-2015-04:
  version: 2015-04-30
  template: |
    outputs:
      plain: {value: {list_join: [" → ", [né, ici]]}}
      empty-list: {value: {list_join: [",", []]}}
      null-list: {value: {list_join: [",", null]}}
      null-item: {value: {list_join: [",", [a, null, b]]}}
      number-item: {value: {list_join: [",", [a, 1]]}}
      boolean-item: {value: {list_join: [",", [true]]}}
      map-item: {value: {list_join: [",", [{z: é, a: [1, null, true]}]]}}
      list-item: {value: {list_join: [",", [[a, 1.5], []]]}}
      text-for-list: {value: {list_join: [",", abc]}}
      empty-text-for-list: {value: {list_join: [",", ""]}}
      zero-for-list: {value: {list_join: [",", 0]}}
      map-for-list: {value: {list_join: [",", {a: b}]}}
      empty-map-for-list: {value: {list_join: [",", {}]}}
      null-delimiter: {value: {list_join: [null, [a, b]]}}
      number-delimiter: {value: {list_join: [0, [a, b]]}}

str-replace-inputs-2015-04:
  version: 2015-04-30
  template: |
    outputs:
      longest-first: {value: {str_replace: {template: AB ABC A, params: {A: "1", ABC: "3", AB: "2"}}}}
      overlap-of-equal-length: {value: {str_replace: {template: xyz, params: {yz: "2", xy: "1"}}}}
      longer-starts-later: {value: {str_replace: {template: abcd, params: {ab: "1", bcd: "2"}}}}
      no-second-pass: {value: {str_replace: {template: P Q, params: {P: Q, Q: P}}}}
      scalars: {value: {str_replace: {template: "I|F|B|N|G", params: {I: 7, F: 2.50, B: true, N: null, G: 1.0e+20}}}}
      map-value: {value: {str_replace: {template: M, params: {M: {z: ü, a: [null, false]}}}}}
      list-value: {value: {str_replace: {template: L, params: {L: []}}}}
      unused-list-value: {value: {str_replace: {template: x, params: {L: [1]}}}}
      non-ascii: {value: {str_replace: {template: 雪だ, params: {雪: ☃}}}}
      regex-characters: {value: {str_replace: {template: 'a.* b', params: {'.*': '\1'}}}}
      no-params: {value: {str_replace: {template: same, params: {}}}}
      empty-key: {value: {str_replace: {template: ab, params: {"": x}}}}
      number-key: {value: {str_replace: {template: a1, params: {1: x}}}}
      null-template: {value: {str_replace: {template: null, params: {a: b}}}}
      number-template: {value: {str_replace: {template: 12, params: {"1": b}}}}
      list-template: {value: {str_replace: {template: [a], params: {a: b}}}}
      extra-argument: {value: {str_replace: {template: a, params: {a: b}, colour: red}}}

list-join-inputs-2015-10:
  version: 2015-10-15
  template: |
    outputs:
      plain: {value: {list_join: [" → ", [né, ici]]}}
      empty-list: {value: {list_join: [",", []]}}
      null-list: {value: {list_join: [",", null]}}
      null-item: {value: {list_join: [",", [a, null, b]]}}
      number-item: {value: {list_join: [",", [a, 1]]}}
      boolean-item: {value: {list_join: [",", [true]]}}
      map-item: {value: {list_join: [",", [{z: é, a: [1, null, true]}]]}}
      list-item: {value: {list_join: [",", [[a, 1.5], []]]}}
      text-for-list: {value: {list_join: [",", abc]}}
      empty-text-for-list: {value: {list_join: [",", ""]}}
      zero-for-list: {value: {list_join: [",", 0]}}
      map-for-list: {value: {list_join: [",", {a: b}]}}
      empty-map-for-list: {value: {list_join: [",", {}]}}
      null-delimiter: {value: {list_join: [null, [a, b]]}}
      number-delimiter: {value: {list_join: [0, [a, b]]}}

str-replace-inputs-2015-10:
  version: 2015-10-15
  template: |
    outputs:
      longest-first: {value: {str_replace: {template: AB ABC A, params: {A: "1", ABC: "3", AB: "2"}}}}
      overlap-of-equal-length: {value: {str_replace: {template: xyz, params: {yz: "2", xy: "1"}}}}
      longer-starts-later: {value: {str_replace: {template: abcd, params: {ab: "1", bcd: "2"}}}}
      no-second-pass: {value: {str_replace: {template: P Q, params: {P: Q, Q: P}}}}
      scalars: {value: {str_replace: {template: "I|F|B|N|G", params: {I: 7, F: 2.50, B: true, N: null, G: 1.0e+20}}}}
      map-value: {value: {str_replace: {template: M, params: {M: {z: ü, a: [null, false]}}}}}
      list-value: {value: {str_replace: {template: L, params: {L: []}}}}
      unused-list-value: {value: {str_replace: {template: x, params: {L: [1]}}}}
      non-ascii: {value: {str_replace: {template: 雪だ, params: {雪: ☃}}}}
      regex-characters: {value: {str_replace: {template: 'a.* b', params: {'.*': '\1'}}}}
      no-params: {value: {str_replace: {template: same, params: {}}}}
      empty-key: {value: {str_replace: {template: ab, params: {"": x}}}}
      number-key: {value: {str_replace: {template: a1, params: {1: x}}}}
      null-template: {value: {str_replace: {template: null, params: {a: b}}}}
      number-template: {value: {str_replace: {template: 12, params: {"1": b}}}}
      list-template: {value: {str_replace: {template: [a], params: {a: b}}}}
      extra-argument: {value: {str_replace: {template: a, params: {a: b}, colour: red}}}

list-join-many-lists:
  version: 2015-10-15
  template: |
    outputs:
      out: {value: {list_join: ["-", [a], null, [], [b, c], {str_split: [",", "d,e"]}]}}

list-join-many-lists-too-early:
  version: 2015-04-30
  template: |
    outputs:
      out: {value: {list_join: ["-", [a], [b]]}}

list-join-delimiter-only:
  template: |
    outputs:
      out: {value: {list_join: ["-"]}}

list-join-computed-arguments:
  template: |
    parameters:
      both: {type: json, default: ["-", [a, b]]}
    outputs:
      out: {value: {list_join: {get_param: both}}}

str-replace-without-params:
  template: |
    outputs:
      out: {value: {str_replace: {template: a}}}

str-replace-null-params:
  template: |
    outputs:
      out: {value: {str_replace: {template: a, params: null}}}

str-replace-computed-params:
  template: |
    parameters:
      table: {type: json, default: {K: v}}
      items: {type: comma_delimited_list, default: "a,b"}
    outputs:
      map: {value: {str_replace: {template: K, params: {get_param: table}}}}
      list: {value: {str_replace: {template: K, params: {get_param: items}}}}
      missing-path: {value: {str_replace: {template: K, params: {get_param: [table, x]}}}}
      list-parameter-value: {value: {str_replace: {template: K, params: {K: {get_param: items}}}}}

str-replace-strict-inputs:
  version: 2017-02-24
  template: |
    outputs:
      all-used: {value: {str_replace_strict: {template: A B, params: {A: 1, B: [2]}}}}
      unused: {value: {str_replace_strict: {template: A, params: {A: 1, B: 2}}}}
      shadowed-by-longer: {value: {str_replace_strict: {template: AB, params: {A: 1, AB: 2}}}}
      empty-values: {value: {str_replace_strict: {template: <AB>, params: {A: "", B: null}}}}

str-replace-vstrict-inputs:
  version: 2017-09-01
  template: |
    outputs:
      zero-and-false: {value: {str_replace_vstrict: {template: A B, params: {A: 0, B: false}}}}
      space: {value: {str_replace_vstrict: {template: A, params: {A: " "}}}}
      list-of-null: {value: {str_replace_vstrict: {template: A, params: {A: [null]}}}}
      empty-text: {value: {str_replace_vstrict: {template: A, params: {A: ""}}}}
      null-value: {value: {str_replace_vstrict: {template: A, params: {A: null}}}}
      empty-list: {value: {str_replace_vstrict: {template: A, params: {A: []}}}}
      empty-map: {value: {str_replace_vstrict: {template: A, params: {A: {}}}}}
      unused: {value: {str_replace_vstrict: {template: A, params: {B: b}}}}

str-split-inputs:
  version: 2015-10-15
  template: |
    outputs:
      plain: {value: {str_split: [",", "a,,b,"]}}
      long-delimiter: {value: {str_split: ["→→", "é→→→è"]}}
      index: {value: {str_split: [/, a/b/c, 1]}}
      negative-index: {value: {str_split: [/, a/b/c, -1]}}
      text-index: {value: {str_split: [/, a/b/c, "2"]}}
      float-index: {value: {str_split: [/, a/b/c, 1.9]}}
      boolean-index: {value: {str_split: [/, a/b/c, true]}}
      null-index: {value: {str_split: [/, a/b/c, null]}}
      word-index: {value: {str_split: [/, a/b/c, last]}}
      past-the-end: {value: {str_split: [/, a/b/c, 3]}}
      before-the-start: {value: {str_split: [/, a/b/c, -4]}}
      fourth-argument: {value: {str_split: [/, a/b/c, 0, extra]}}
      empty-text: {value: {str_split: [/, ""]}}
      null-text: {value: {str_split: [/, null, 5]}}
      number-text: {value: {str_split: [., 1.5]}}
      empty-delimiter: {value: {str_split: ["", abc]}}
      null-delimiter: {value: {str_split: [null, " a  b\tc "]}}
      one-argument: {value: {str_split: [/]}}
      null-arguments: {value: {str_split: null}}

str-split-text-argument:
  template: |
    outputs:
      out: {value: {str_split: "a,b"}}

str-split-computed-arguments:
  template: |
    parameters:
      both: {type: json, default: [/, a/b]}
    outputs:
      out: {value: {str_split: {get_param: both}}}

digest-inputs:
  version: 2015-04-30
  template: |
    outputs:
      md5: {value: {digest: [md5, ember]}}
      sha1: {value: {digest: [sha1, ember]}}
      sha224: {value: {digest: [sha224, ember]}}
      sha256-of-nothing: {value: {digest: [sha256, ""]}}
      sha384: {value: {digest: [sha384, ember]}}
      sha512: {value: {digest: [sha512, ember]}}
      sha3: {value: {digest: [sha3_256, ember]}}
      blake2s: {value: {digest: [blake2s, ember]}}
      shake: {value: {digest: [shake_128, ember]}}
      upper-case: {value: {digest: [SHA256, ember]}}
      unknown-algorithm: {value: {digest: [crc32, ember]}}
      latin-1: {value: {digest: [md5, é]}}
      beyond-latin-1: {value: {digest: [md5, €]}}
      number: {value: {digest: [md5, 5]}}
      null-text: {value: {digest: [md5, null]}}
      one-argument: {value: {digest: [md5]}}
      three-arguments: {value: {digest: [md5, a, b]}}
      text-argument: {value: {digest: md5}}

make-url-inputs:
  version: 2017-09-01
  template: |
    outputs:
      everything: {value: {make_url: {scheme: https, username: "a@b", password: "p:/ w", host: shop.invalid, port: 8443, path: /a b/ü, query: {q: "x y/z&"}, fragment: "top #/1"}}}
      nothing: {value: {make_url: {}}}
      host-only: {value: {make_url: {host: shop.invalid}}}
      scheme-only: {value: {make_url: {scheme: http}}}
      unknown-scheme-without-host: {value: {make_url: {scheme: tea, path: pot}}}
      path-only: {value: {make_url: {path: a/b}}}
      relative-path: {value: {make_url: {scheme: http, host: h.invalid, path: x}}}
      ipv6: {value: {make_url: {scheme: http, host: "2001:db8::7", port: "81"}}}
      bracketed-ipv6: {value: {make_url: {host: "[2001:db8::7]"}}}
      bracketed-name: {value: {make_url: {host: "[h.invalid]"}}}
      non-ascii-host: {value: {make_url: {host: bücher.invalid}}}
      password-only: {value: {make_url: {host: h.invalid, password: s}}}
      query-values: {value: {make_url: {query: {a: 1, b: true, c: null, d: [x, 2], e: "", f: é~}}}}
      query-order: {value: {make_url: {query: {z: 1, a: 2}}}}
      empty-query: {value: {make_url: {host: h.invalid, query: {}}}}
      colon-in-scheme: {value: {make_url: {scheme: "http:", host: h.invalid}}}
      padded-port: {value: {make_url: {host: h.invalid, port: "080"}}}
      float-port: {value: {make_url: {host: h.invalid, port: 80.5}}}
      boolean-port: {value: {make_url: {host: h.invalid, port: true}}}
      computed-bad-port: {value: {make_url: {host: h.invalid, port: {list_join: ["", ["7", "0000"]]}}}}
      computed-null-host: {value: {make_url: {host: {str_split: [",", null]}}}}

make-url-port-zero:
  template: |
    outputs:
      out: {value: {make_url: {host: h.invalid, port: 0}}}

make-url-unknown-key:
  template: |
    outputs:
      out: {value: {make_url: {hostname: h.invalid}}}

make-url-null-path:
  template: |
    outputs:
      out: {value: {make_url: {host: h.invalid, path: null}}}
