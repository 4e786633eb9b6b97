heat_template_version: 2021-04-16
description: Says a word.
parameters:
  word: {type: string, label: Word to say}
resources:
  server:
    type: OS::Nova::Server
    properties: {image: cirros, flavor: m1.tiny, metadata: {word: {get_param: word}}}
outputs:
  said: {value: {get_param: word}}
