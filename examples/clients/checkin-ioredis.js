// The button, the card, a make-up and a claim with ioredis. Usage: node checkin-ioredis.js URL [--cluster] [--resp2]
import { randomUUID } from "node:crypto";
import { Cluster, Command, Redis } from "ioredis";

// Put any prefix into the key names yourself: ioredis doesn't add its keyPrefix for commands that it doesn't know.
const [DAYS, LEDGER] = ["sign:{1001}", "ledger:{1001}"];
// The clauses that every call about this habit ends with.
const HABIT = ["SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", LEDGER];
HABIT.push("EARN", "7", "2", "REWARDS", "1:every,7:every,30");

const url = process.argv[2];
/** @type {{protocol: 2 | 3}} */
const redisOptions = { protocol: process.argv.includes("--resp2") ? 2 : 3 };
const client = process.argv.includes("--cluster") ? new Cluster([url], { redisOptions }) : new Redis(url, redisOptions);

/** @type {(command: string, key: string, ...words: string[]) => Promise<any>} */
async function send(command, key, ...words) {
  const request = new Command(command, [key, ...words, ...HABIT], { replyEncoding: "utf8" });
  // Tells a cluster client which key to route by. With client.call(), it would pick a node at random.
  request.getKeys = () => [key];
  return client.sendCommand(request);
}

/**
 * In either protocol, a map arrives as a list of names and values.
 * @type {(command: string, key: string, ...words: string[]) => Promise<Record<string, unknown>>}
 */
async function sendForMap(command, key, ...words) {
  /** @type {unknown[]} */
  const list = await send(command, key, ...words);
  return Object.fromEntries(list.flatMap((item, at) => (at % 2 === 0 ? [[item, list[at + 1]]] : [])));
}

/**
 * Claims a streak's reward. On a retry, pass the same token.
 * @type {(days: number, token: string) => Promise<string>}
 */
async function claim(days, token) {
  const reply = await send("SIGN.CLAIM", DAYS, LEDGER, String(days), "TOKEN", token);
  if (reply === null) return "not earned";
  return reply === 0 ? "claimed before" : "granted";
}

const checkin = await sendForMap("SIGN.CHECKIN", DAYS);
console.log(`check-in: added ${checkin.added}, streak ${checkin.streak}, freezes ${checkin.freezes}`);
// Pay each grant of both lists, with the user and the grant as the payment's unique key.
console.log(`rewards: [${checkin.rewards}], earlier: [${checkin.earlier_rewards}]`);

const card = await sendForMap("SIGN.STATS", DAYS);
console.log(`card: signed ${card.signed}, ${card.count} in all`);

const makeup = await sendForMap("SIGN.MAKEUP", DAYS, "YESTERDAY", "WITHIN", "7");
console.log(`make-up: ${makeup.status}, streak ${makeup.streak}`);

console.log(`2-day reward: ${await claim(2, randomUUID())}`);
console.log(`100-day reward: ${await claim(100, randomUUID())}`);

try {
  await send("SIGN.ADD", DAYS, "2492506210");
} catch (error) {
  if (!(error instanceof Error && error.name === "ReplyError")) throw error;
  console.log(`a hashed ID as a day: ${error.message.split(" ")[0]}`);
}
await client.quit();
