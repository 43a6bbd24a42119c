<?php

// Stands before the router script of PHP's built-in server, which older versions run without auto_prepend_file.
if (PHP_VERSION_ID >= 80100) {
    require_once __DIR__.'/probe.php';
}

return require getenv('WEB_DEV_MCP_PHP_ROUTER');
