# The peer that `make bench` compares stacks with.
channels:
  - conda-forge
dependencies:
  - terragrunt=1.0.6
