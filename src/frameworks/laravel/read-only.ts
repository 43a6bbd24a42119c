import { readFileSync } from 'node:fs';
import { distFile } from '../../core/dist.ts';
import { phpString } from '../../project/php/php.ts';

/** PHP for each stage of a script that has `$input['code']`, `$app` once booted, and `$fail(message, frames)`. */
interface ReadOnlyGuard {
  settings: string[];
  beforeBoot: string;
  afterBoot: string;
  atEnd: string;
}

/** The functions that act without passing a stream wrapper, by what they would do. */
const SWITCHED_OFF = {
  'start a program': 'exec shell_exec system passthru popen proc_open pcntl_exec pcntl_fork',
  'signal a process': 'posix_kill',
  'send a mail': 'mail mb_send_mail imap_mail',
  'make an outgoing call': `curl_exec curl_multi_exec fsockopen stream_socket_client stream_socket_sendto socket_connect
    socket_sendto socket_sendmsg socket_addrinfo_connect ftp_connect ftp_ssl_connect ssh2_connect ldap_connect imap_open`,
  'open a database connection of its own': 'mysqli_connect mysqli_real_connect pg_connect pg_pconnect odbc_connect',
  'create a file': 'link symlink tempnam posix_mkfifo',
};

/** These cannot be switched off: Predis reads through the first, and Laravel connects through the second. */
const UNGUARDED = /\b(?:pfsockopen|PDO::connect)(?=\s*\()/i;

export function unguardedConsequence(code: string): string | undefined {
  const found = UNGUARDED.exec(code)?.[0];
  return found && `open a connection of its own (${found}), which can write unseen`;
}

/** The code travels with the script, so that it reaches a container too. */
function included(probe: string): string {
  return `eval(${phpString(readFileSync(distFile(`scripts/${probe}`), 'utf8').replace('<?php', ''))});`;
}

export function readOnlyGuard(): ReadOnlyGuard {
  const functions = Object.entries(SWITCHED_OFF).flatMap(([what, names]) =>
    names.split(/\s+/).map((name) => ({ name, what })),
  );
  const table = functions.map(({ name, what }) => `'${name}' => '${what}'`).join(', ');
  return {
    // A script that OPcache has kept would not be read through our wrapper.
    settings: [`disable_functions=${functions.map(({ name }) => name).join(',')}`, 'opcache.enable_cli=0'],
    beforeBoot: String.raw`${included('php_read_only.php')}
      WebDevMcp\Guard::install([${table}], fn ($what, $frames) => $fail(
        "Refused: this would $what. The code was stopped before that. To go ahead, repeat with confirm: true.", $frames));`,
    afterBoot: String.raw`${included('laravel_read_only.php')}
      WebDevMcp\guardLaravel($app);
      $input['code'] = substr(WebDevMcp\Guard::checkingNew('<?php ' . $input['code']), 6);`,
    atEnd: String.raw`if (WebDevMcp\Guard::$isArmed) WebDevMcp\Databases::refuseFailedWrite($error ?? null);`,
  };
}
