#!/bin/bash
# Django and Rails, for the stack tests. Symfony comes through Composer: see php.sh.
set -euo pipefail

django=/opt/web-dev-mcp/django
[ -x "$django/bin/django-admin" ] || micromamba create -q -y -p "$django" -c conda-forge python=3.12 'django=6' >/dev/null

# Debian's `rails` package does not install on its own, so these are its parts.
packages='ruby-railties ruby-activerecord ruby-actionpack ruby-actionview ruby-sqlite3 ruby-rspec-rails puma bundler'
# shellcheck disable=SC2086
dpkg -s $packages >/dev/null 2>&1 ||
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 $packages >/dev/null
