<?php

namespace WebDevMcp\Probe;

/** Stands in for file://. An include gets the Loader's code, and all else is passed on. */
final class FileWrapper
{
    private const FOR_INCLUDE = 128;

    /** @var resource|null */
    public $context;
    /** @var resource|false|null */
    private $handle;
    private ?array $stat = null;

    public function stream_open(string $path, string $mode, int $options, ?string &$openedPath): bool
    {
        $open = function () use ($path, $mode, $options, &$openedPath) {
            $file = $options & self::FOR_INCLUDE ? realpath($path) : false;
            $openedPath = $file ?: $openedPath;
            // Before the text is read, so that an edit in between makes the cached code stale.
            $stat = $file ? stat($file) : false;
            [$code, $mayKeep] = ($stat ? safely(Loader::codeOf(...), $file) : null) ?? [null, true];
            if (null === $code) {
                return fopen($path, $mode, (bool) ($options & \STREAM_USE_PATH), $this->context);
            }
            // OPcache keeps no file that has no time.
            $this->stat = ['size' => \strlen($code), 'mtime' => $mayKeep ? $stat['mtime'] : 0] + $stat;
            $memory = fopen('php://memory', 'w+');
            fwrite($memory, $code);
            rewind($memory);

            return $memory;
        };

        return (bool) $this->handle = safely(Loader::aside(...), $open);
    }

    public function stream_read(int $count): string|false
    {
        return fread($this->handle, $count);
    }

    public function stream_write(string $data): int
    {
        return (int) fwrite($this->handle, $data);
    }

    public function stream_eof(): bool
    {
        return feof($this->handle);
    }

    public function stream_stat(): array|false
    {
        return $this->stat ?? fstat($this->handle);
    }

    public function stream_seek(int $offset, int $whence): bool
    {
        return 0 === fseek($this->handle, $offset, $whence);
    }

    public function stream_tell(): int
    {
        return (int) ftell($this->handle);
    }

    public function stream_flush(): bool
    {
        return fflush($this->handle);
    }

    public function stream_truncate(int $size): bool
    {
        return ftruncate($this->handle, $size);
    }

    /** With 0, PHP asks whether locks are supported. */
    public function stream_lock(int $operation): bool
    {
        return 0 === $operation || flock($this->handle, $operation);
    }

    public function stream_set_option(int $option, int $first, ?int $second): bool
    {
        return \STREAM_OPTION_BLOCKING === $option && stream_set_blocking($this->handle, (bool) $first);
    }

    /** @return resource */
    public function stream_cast(int $as)
    {
        return $this->handle;
    }

    public function stream_close(): void
    {
        \is_resource($this->handle) && fclose($this->handle);
    }

    public function stream_metadata(string $path, int $option, mixed $value): bool
    {
        return Loader::aside(static fn () => match ($option) {
            \STREAM_META_TOUCH => touch($path, ...$value),
            \STREAM_META_ACCESS => chmod($path, $value),
            \STREAM_META_OWNER, \STREAM_META_OWNER_NAME => chown($path, $value),
            default => chgrp($path, $value),
        });
    }

    public function url_stat(string $path, int $flags): array|false
    {
        return safely(Loader::aside(...), static fn () => $flags & \STREAM_URL_STAT_LINK ? lstat($path) : stat($path)) ?? false;
    }

    public function unlink(string $path): bool
    {
        return Loader::aside(static fn () => unlink($path));
    }

    public function rename(string $from, string $to): bool
    {
        return Loader::aside(static fn () => rename($from, $to));
    }

    public function mkdir(string $path, int $mode, int $options): bool
    {
        return Loader::aside(static fn () => mkdir($path, $mode, (bool) ($options & \STREAM_MKDIR_RECURSIVE)));
    }

    public function rmdir(string $path): bool
    {
        return Loader::aside(static fn () => rmdir($path));
    }

    public function dir_opendir(string $path): bool
    {
        return (bool) $this->handle = safely(Loader::aside(...), static fn () => opendir($path));
    }

    public function dir_readdir(): string|false
    {
        return readdir($this->handle);
    }

    public function dir_rewinddir(): bool
    {
        rewinddir($this->handle);

        return true;
    }

    public function dir_closedir(): bool
    {
        closedir($this->handle);

        return true;
    }
}
