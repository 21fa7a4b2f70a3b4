# An older provider, which the tests of upgrades start from.
channels:
  - conda-forge
dependencies:
  - terraform-provider-random=2.3.0
