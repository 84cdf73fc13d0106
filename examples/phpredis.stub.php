<?php

// Declares phpredis's cluster client for the type checker, which knows only the class Redis.

declare(strict_types=1);

class RedisCluster
{
    /** @param list<string> $seeds */
    public function __construct(?string $name, array $seeds)
    {
    }

    public function rawCommand(string $key, string $command, mixed ...$arguments): mixed
    {
        return null;
    }

    public function getLastError(): ?string
    {
        return null;
    }

    public function clearLastError(): void
    {
    }
}
