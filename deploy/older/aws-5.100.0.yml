# An older provider, which the tests of upgrades start from.
channels:
  - conda-forge
dependencies:
  - terraform-provider-aws=5.100.0
