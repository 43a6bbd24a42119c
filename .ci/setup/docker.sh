#!/bin/bash
# A Docker engine, its plugins and a registry, of which the stack tests start private copies; and the programs that
# their stand-in base images hold.
set -euo pipefail

packages='docker.io docker-registry iproute2 rsync busybox-static nginx-light apache2 libapache2-mod-php'
# RUNLEVEL=1 keeps the packages from starting their own system-wide services.
# shellcheck disable=SC2086
dpkg -s $packages >/dev/null 2>&1 ||
  RUNLEVEL=1 DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages >/dev/null

plugins=/usr/local/lib/docker/cli-plugins
mkdir -p "$plugins"
for plugin in docker-compose docker-buildx; do
  [ -x "$plugins/$plugin" ] && continue
  prefix=/opt/web-dev-mcp/$plugin
  micromamba create -q -y -p "$prefix" -c conda-forge "$plugin" >/dev/null
  ln -sf "$prefix/bin/$plugin" "$plugins/$plugin"
done
