<?php

// What the type checker needs to know of phpredis's cluster client, as it has only the class Redis built in.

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
