#!/bin/sh
# PHP and Composer, with the extensions that Laravel and CodeIgniter need on SQLite.
set -eu

packages='php-cli php-sqlite3 php-curl php-zip php-mbstring php-intl php-xml composer unzip'
# shellcheck disable=SC2086
dpkg -s $packages >/dev/null 2>&1 || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $packages >/dev/null
