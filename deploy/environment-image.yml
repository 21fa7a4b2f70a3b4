# What `make test-image` puts in the stand-in for the image's micromamba base. Each entry is NAME=VERSION, one a line.
channels:
  - conda-forge
dependencies:
  - micromamba=2.9.0
