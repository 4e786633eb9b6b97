cfn-json-template:
  template: |
    {"AWSTemplateFormatVersion": "2010-09-09", "Description": "In JSON",
     "Parameters": {"Size": {"Type": "Number", "Default": "3"}, "Trees": {"Type": "CommaDelimitedList", "Default": "ash, elm"}},
     "Resources": {
       "First": {"Type": "OS::Heat::Value", "Properties": {"value": {"Ref": "Trees"}}, "Metadata": {"a": 1}},
       "Second": {"Type": "OS::Heat::None", "DependsOn": "First", "DeletionPolicy": "Retain"}},
     "Outputs": {"Size": {"Value": {"Ref": "Size"}, "Description": "A number"},
       "Tree": {"Value": {"Fn::Select": ["1", {"Fn::GetAtt": ["First", "value"]}]}}}}

cfn-pseudo-parameters:
  template: |
    HeatTemplateFormatVersion: 2012-12-12
    Outputs:
      Name: {Value: {Ref: AWS::StackName}}
      Region: {Value: {Ref: AWS::Region}}
      IdStart: {Value: {Fn::Select: [0, {Fn::Split: [":", {Ref: AWS::StackId}]}]}}
      NameInId: {Value: {Fn::Select: [1, {Fn::Split: [/, {Ref: AWS::StackId}]}]}}
      NoValue: {Value: {Ref: AWS::NoValue}}
      HotName: {Value: {Ref: OS::stack_name}}
      HotFunctions: {Value: [{get_param: x}, {list_join: [a, [b]]}]}
      IfIsData: {Value: {Fn::If: [a, b, c]}}

cfn-mappings:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Parameters: {Tier: {Type: String, Default: gold}}
    Mappings: {Plans: {gold: {cores: 8, tags: [a], inner: {Ref: Tier}}, "1": {cores: 1}}}
    Outputs:
      Computed: {Value: {Fn::FindInMap: [Plans, {Ref: Tier}, cores]}}
      List: {Value: {Fn::FindInMap: [Plans, gold, tags]}}
      HoldsFunction: {Value: {Fn::FindInMap: [Plans, gold, inner]}}
      NumberKey: {Value: {Fn::FindInMap: [Plans, 1, cores]}}
      NoMap: {Value: {Fn::FindInMap: [Ghost, gold, cores]}}
      NoKey: {Value: {Fn::FindInMap: [Plans, gold, ghost]}}

cfn-conditions:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Parameters: {Tier: {Type: String, Default: gold}}
    Mappings: {Plans: {gold: {backup: true}, tin: {backup: false}}}
    Conditions:
      Gold: {Fn::Equals: [{Ref: Tier}, gold]}
      Backup: {Fn::FindInMap: [Plans, {Ref: Tier}, backup]}
      Cheap: {Fn::Not: [Gold]}
      Both: {Fn::And: [Gold, Backup]}
      Either: {Fn::Or: [Cheap, {Fn::Equals: [1, "1"]}]}
    Resources: {Extra: {Type: OS::Heat::Value, Condition: Gold, Properties: {value: here}}}
    Outputs:
      Extra: {Condition: Gold, Value: {Fn::GetAtt: [Extra, value]}}
      Choices: {Value: [{Fn::If: [Both, 1, 0]}, {Fn::If: [Either, 1, 0]}, {Fn::If: [Cheap, 1, 0]}]}
  updates:
    - parameters: {Tier: tin}

cfn-condition-reference-map:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Conditions: {Sure: true, Never: {Fn::Not: [{Condition: Sure}]}}
    Outputs: {Out: {Value: {Fn::If: [Never, 1, 0]}}}

cfn-not-without-list:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Conditions: {Never: {Fn::Not: true}}

cfn-conditions-in-heat-format:
  template: |
    HeatTemplateFormatVersion: 2012-12-12
    Conditions: {Sure: true}

cfn-parameter-constraints:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Parameters:
      Word: {Type: String, Default: ab, MinLength: "2", MaxLength: 3, AllowedPattern: "[a-z]+", NoEcho: "TRUE", ConstraintDescription: Short}
      Size: {Type: Number, Default: 2, MinValue: "1", MaxValue: 4, AllowedValues: [0, "2", 4]}
      Doc: {Type: Json, Default: '{"a": 1}'}
      Flag: {Type: Boolean, Default: "no"}
    Outputs: {All: {Value: [{Ref: Word}, {Ref: Size}, {Ref: Doc}, {Ref: Flag}]}}
  updates:
    - parameters: {Word: abc, Size: "4"}
    - parameters: {Word: a}
    - parameters: {Word: aB}
    - parameters: {Size: 0}
    - parameters: {Size: 3}

cfn-hot-parameter-type:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Parameters: {Word: {Type: string, Default: a}}

cfn-get-att-with-path:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Resources: {Box: {Type: OS::Heat::Value, Properties: {value: [a]}}}
    Outputs: {Out: {Value: {Fn::GetAtt: [Box, value, 0]}}}

cfn-ref-unknown-in-property:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Resources: {Box: {Type: OS::Heat::Value, Properties: {value: {Ref: Ghost}}}}

cfn-name-of-parameter-and-resource:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Parameters: {Twin: {Type: String, Default: a}}
    Resources: {Twin: {Type: OS::Heat::None}}

cfn-unknown-keys:
  template: |
    AWSTemplateFormatVersion: 2010-09-09
    Resources: {Box: {Type: OS::Heat::None, Colour: red}}
    Outputs: {Out: {Value: 1, Export: {Name: out}}}

cfn-unknown-version:
  template: |
    AWSTemplateFormatVersion: 2012-12-12

cfn-child-of-hot:
  template: |
    resources:
      kid: {type: child.yaml, metadata: {a: 1}, deletion_policy: Delete, properties: {Trees: [ash, elm]}}
    outputs:
      out: {value: {get_attr: [kid, Seen]}}
  files:
    child.yaml: |
      HeatTemplateFormatVersion: 2012-12-12
      Parameters: {Trees: {Type: CommaDelimitedList}}
      Outputs: {Seen: {Value: [{Ref: Trees}, {Fn::ResourceFacade: Metadata}, {Fn::ResourceFacade: DeletionPolicy}]}}
