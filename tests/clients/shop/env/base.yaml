resource_registry:
  Shop::Till: ../lib/till.yaml
parameters:
  owner: Ada
parameter_defaults:
  currency: GBP
