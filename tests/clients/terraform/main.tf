terraform {
  required_providers {
    openstack = { source = "hashicorp/openstack" }
  }
}

provider "openstack" {
  cloud = "hearth"
}

variable "word" {}

resource "openstack_orchestration_stack_v1" "it" {
  name             = "terraformed"
  parameters       = { word = var.word }
  template_opts    = { Bin = file("shop/greeter.yaml") }
  environment_opts = { Bin = "\n" }
  disable_rollback = true
  timeout          = 10
  tags             = ["team"]
}

output "said" {
  value = openstack_orchestration_stack_v1.it.outputs[0].output_value
}
