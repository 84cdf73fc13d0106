<?php

// The button, the card, a make-up and a claim with phpredis. Usage: php checkin.php URL [--cluster]

declare(strict_types=1);

const DAYS = 'sign:{1001}';
const LEDGER = 'ledger:{1001}';
// The clauses that every call about this habit ends with.
const HABIT = [
    'SINCE', '2026-01-01', 'TZ', 'Asia/Shanghai', 'GRACE', 'LEDGER', LEDGER,
    'EARN', '7', '2', 'REWARDS', '1:every,7:every,30',
];

function call(Redis|RedisCluster $client, string $command, string $key, string|int ...$words): mixed
{
    $client->clearLastError();
    // A cluster client is first told which key to route by.
    /** @var int|string|list<mixed>|false|null $reply */
    $reply = $client instanceof RedisCluster
        ? $client->rawCommand($key, $command, $key, ...$words, ...HABIT)
        : $client->rawCommand($command, $key, ...$words, ...HABIT);
    // Both nil and an error may come as false.
    $error = $client->getLastError();
    if ($error !== null) {
        throw new RedisException($error);
    }
    return $reply === false ? null : $reply;
}

/**
 * phpredis speaks only RESP2, in which a map arrives as a list of names and values.
 *
 * @return array<string, mixed>
 */
function callForMap(Redis|RedisCluster $client, string $command, string $key, string|int ...$words): array
{
    /** @var list<mixed> $list */
    $list = call($client, $command, $key, ...$words);
    /** @var array<string, mixed> */
    return array_column(array_chunk($list, 2), 1, 0);
}

/** Claims a streak's reward. On a retry, pass the same token. */
function claim(Redis|RedisCluster $client, int $days, string $token): string
{
    return match (call($client, 'SIGN.CLAIM', DAYS, LEDGER, $days, 'TOKEN', $token)) {
        null => 'not earned',
        0 => 'claimed before',
        default => 'granted',
    };
}

[$host, $port] = [(string) parse_url($argv[1], PHP_URL_HOST), (int) parse_url($argv[1], PHP_URL_PORT)];
if (in_array('--cluster', $argv, strict: true)) {
    $client = new RedisCluster(null, ["$host:$port"]);
} else {
    $client = new Redis();
    $client->connect($host, $port);
}

/** @var array{added: int, streak: int, freezes: int, rewards: list<string>, earlier_rewards: list<string>} $checkin */
$checkin = callForMap($client, 'SIGN.CHECKIN', DAYS);
printf("check-in: added %d, streak %d, freezes %d\n", $checkin['added'], $checkin['streak'], $checkin['freezes']);
// Pay each grant of both lists, with the user and the grant as the payment's unique key.
printf("rewards: [%s], earlier: [%s]\n", implode(',', $checkin['rewards']), implode(',', $checkin['earlier_rewards']));

/** @var array{signed: int, count: int} $card */
$card = callForMap($client, 'SIGN.STATS', DAYS);
printf("card: signed %d, %d in all\n", $card['signed'], $card['count']);

/** @var array{status: string, streak: int} $makeup */
$makeup = callForMap($client, 'SIGN.MAKEUP', DAYS, 'YESTERDAY', 'WITHIN', 7);
printf("make-up: %s, streak %d\n", $makeup['status'], $makeup['streak']);

printf("2-day reward: %s\n", claim($client, 2, bin2hex(random_bytes(16))));
printf("100-day reward: %s\n", claim($client, 100, bin2hex(random_bytes(16))));

try {
    call($client, 'SIGN.ADD', DAYS, 2492506210);
} catch (RedisException $error) {
    printf("a hashed ID as a day: %s\n", explode(' ', $error->getMessage())[0]);
}
