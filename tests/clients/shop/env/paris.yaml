parameters:
  greeting: Bonjour
parameter_defaults:
  currency: EUR
