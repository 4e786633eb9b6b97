- hosts: localhost
  gather_facts: false
  module_defaults:
    group/openstack.cloud.openstack: {cloud: hearth}
  tasks:
    - openstack.cloud.stack:
        name: played
        template: shop/greeter.yaml
        parameters: {word: "{{ item }}"}
      loop: [hello, bye]
    - openstack.cloud.stack_info: {name: played, project: demo}
      register: found
    - ansible.builtin.assert:
        that:
          - found.stacks | map(attribute="status") | list == ["UPDATE_COMPLETE"]
          - found.stacks[0].outputs[0].output_value == "bye"
    - openstack.cloud.stack: {name: played, state: absent}
