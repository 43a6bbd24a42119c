<?php

// The router script of PHP's built-in server for a CodeIgniter app. Links and redirects are built from baseURL, which
// the project fixes at one port. CodeIgniter reads $_ENV first, and .env does not overwrite what is already there.
$_ENV['app.baseURL'] = preg_match('/^(?:[\w.-]+\.(?:localhost|test)|localhost|127\.0\.0\.1):\d+$/', $_SERVER['HTTP_HOST'] ?? '')
    ? "http://{$_SERVER['HTTP_HOST']}/"
    : "http://localhost:{$_SERVER['SERVER_PORT']}/";

return require getenv('CODEIGNITER_ROUTER');
