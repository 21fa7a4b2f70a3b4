# From the root of a checkout: docker build --file deploy/Dockerfile --tag rigger .
# It is for linux/amd64 or linux/arm64; --platform chooses.
#
# Terraform is under the Business Source License, which the image carries in /opt/rigger/licenses. For an image without
# it, pass --build-arg ENGINE=opentofu and set engine.name to opentofu.

# Give other names to take the bases from a mirror, or by digest.
ARG GO_IMAGE=golang:1.26
ARG MICROMAMBA_IMAGE=mambaorg/micromamba:2
ARG BASE_IMAGE=debian:13-slim

FROM $GO_IMAGE AS rigger
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build bin/rigger-controller VERSION="$VERSION"

FROM $MICROMAMBA_IMAGE AS engine
USER root
WORKDIR /src
COPY deploy/environment.yml deploy/
COPY scripts/install-engine scripts/install-tools scripts/
ARG ENGINE=terraform
ARG PROVIDERS=
RUN scripts/install-engine /opt/rigger "$ENGINE"

FROM $BASE_IMAGE
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/rigger rigger
COPY --from=engine /opt/rigger /opt/rigger
COPY --from=rigger /src/bin/rigger /src/bin/rigger-controller /opt/rigger/bin/
COPY LICENSE /opt/rigger/licenses/rigger
ENV PATH=/opt/rigger/bin:$PATH
USER 10001:10001
WORKDIR /etc/rigger
EXPOSE 8080
# tini reaps the providers that a killed Terraform leaves, and signals rigger alone, so that a worker can drain.
ENTRYPOINT ["tini", "--", "rigger"]
CMD ["serve"]
