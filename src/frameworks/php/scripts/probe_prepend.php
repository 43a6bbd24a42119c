<?php

// Any PHP that the server's command starts runs this, so it keeps to old syntax.
if (PHP_VERSION_ID >= 80100) {
    require_once __DIR__.'/probe.php';
}
if (get_cfg_var('web_dev_mcp.own_prepend')) {
    require_once get_cfg_var('web_dev_mcp.own_prepend');
}
