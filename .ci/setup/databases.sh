#!/bin/bash
# PostgreSQL and MariaDB, of which the stack tests start private copies, and PHP's drivers for them.
set -euo pipefail

packages='postgresql mariadb-server php-pgsql php-mysql'
# RUNLEVEL=1 keeps the packages from starting their own system-wide services.
# shellcheck disable=SC2086
dpkg -s $packages >/dev/null 2>&1 ||
  RUNLEVEL=1 DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends --no-upgrade \
    -o DPkg::Lock::Timeout=300 $packages >/dev/null
