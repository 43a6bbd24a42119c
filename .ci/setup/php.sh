#!/bin/sh
# PHP and Composer, with the extensions that Laravel and CodeIgniter need on SQLite; and PHP 8.5, for Laravel 13.
set -eu

packages='php-cli php-sqlite3 php-curl php-zip php-mbstring php-intl php-xml composer unzip'
# shellcheck disable=SC2086
dpkg -s $packages >/dev/null 2>&1 || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $packages >/dev/null

php85=/opt/web-dev-mcp/php85
[ -x "$php85/bin/php" ] || micromamba create -q -y -p "$php85" -c conda-forge php=8.5 >/dev/null
