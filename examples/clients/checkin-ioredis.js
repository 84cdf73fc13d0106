// A check-in, a card, a make-up and a reward with ioredis. Usage: node checkin-ioredis.js URL [--cluster]
import { randomUUID } from "node:crypto";
import { Cluster, Command, Redis } from "ioredis";

// Put any prefix into the key names yourself: ioredis doesn't add its keyPrefix for commands that it doesn't know.
const [DAYS, LEDGER] = ["sign:{1001}", "ledger:{1001}"];
// The clauses that every call about this habit ends with.
const HABIT = ["SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", LEDGER];

const url = process.argv[2];
const client = process.argv.includes("--cluster") ? new Cluster([url]) : new Redis(url);

/** @type {(command: string, key: string, ...words: string[]) => Promise<any>} */
async function send(command, key, ...words) {
  const request = new Command(command, [key, ...words, ...HABIT], { replyEncoding: "utf8" });
  // Tells a cluster client which key to route by. With client.call(), it would pick a node at random.
  request.getKeys = () => [key];
  return client.sendCommand(request);
}

/**
 * A map arrives as a list of names and values.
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
console.log(`check-in: added ${checkin.added}, streak ${checkin.streak}`);

const card = await sendForMap("SIGN.STATS", DAYS);
console.log(`card: signed ${card.signed}, ${card.count} in all`);

const makeup = await sendForMap("SIGN.MAKEUP", DAYS, "YESTERDAY", "WITHIN", "7");
console.log(`make-up: ${makeup.status}, streak ${makeup.streak}`);

console.log(`2-day reward: ${await claim(2, randomUUID())}`);
console.log(`30-day reward: ${await claim(30, randomUUID())}`);

try {
  await send("SIGN.ADD", DAYS, "2492506210");
} catch (error) {
  if (!(error instanceof Error && error.name === "ReplyError")) throw error;
  console.log(`a hashed ID as a day: ${error.message.split(" ")[0]}`);
}
await client.quit();
