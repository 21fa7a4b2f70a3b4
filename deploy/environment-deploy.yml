# The programs that `make deploy-tools` installs, to test this folder and the release. Each entry is NAME=VERSION, one a line.
channels:
  - conda-forge
dependencies:
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
  - terraform-provider-kubernetes=3.1.0
  - etcd=3.4.16
  - kubernetes-helm=4.2.0
  - docker-compose=5.5.1
  - prometheus=2.34.0
  - goreleaser=2.11.2
  - actionlint=1.7.12
  - jq=1.8.2
