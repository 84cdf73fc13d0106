// The button, the card, a make-up and a claim with node-redis. Usage: node checkin.js URL [--cluster] [--resp2]
import { randomUUID } from "node:crypto";
import { createClient, createCluster, ErrorReply } from "redis";

const [DAYS, LEDGER] = ["sign:{1001}", "ledger:{1001}"];
// The clauses that every call about this habit ends with.
const HABIT = ["SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", LEDGER];
HABIT.push("EARN", "7", "2", "REWARDS", "1:every,7:every,30");

const url = process.argv[2];
const RESP = process.argv.includes("--resp2") ? 2 : 3;
const client = process.argv.includes("--cluster")
  ? createCluster({ rootNodes: [{ url }], RESP })
  : createClient({ url, RESP });
await client.connect();

/** @type {(command: string, key: string, ...words: string[]) => Promise<any>} */
function call(command, key, ...words) {
  const args = [command, key, ...words, ...HABIT];
  // A cluster client is told which key to route by.
  return "masters" in client ? client.sendCommand(key, false, args) : client.sendCommand(args);
}

/**
 * A map arrives as an object in RESP3, and in RESP2 as a list of names and values.
 * @type {(command: string, key: string, ...words: string[]) => Promise<Record<string, unknown>>}
 */
async function callForMap(command, key, ...words) {
  const reply = await call(command, key, ...words);
  if (!Array.isArray(reply)) return reply;
  return Object.fromEntries(reply.flatMap((item, at) => (at % 2 === 0 ? [[item, reply[at + 1]]] : [])));
}

/**
 * Claims a streak's reward. On a retry, pass the same token.
 * @type {(days: number, token: string) => Promise<string>}
 */
async function claim(days, token) {
  const reply = await call("SIGN.CLAIM", DAYS, LEDGER, String(days), "TOKEN", token);
  if (reply === null) return "not earned";
  return reply === 0 ? "claimed before" : "granted";
}

const checkin = await callForMap("SIGN.CHECKIN", DAYS);
console.log(`check-in: added ${checkin.added}, streak ${checkin.streak}, freezes ${checkin.freezes}`);
// Pay each grant of both lists, with the user and the grant as the payment's unique key.
console.log(`rewards: [${checkin.rewards}], earlier: [${checkin.earlier_rewards}]`);

const card = await callForMap("SIGN.STATS", DAYS);
console.log(`card: signed ${card.signed}, ${card.count} in all`);

const makeup = await callForMap("SIGN.MAKEUP", DAYS, "YESTERDAY", "WITHIN", "7");
console.log(`make-up: ${makeup.status}, streak ${makeup.streak}`);

console.log(`2-day reward: ${await claim(2, randomUUID())}`);
console.log(`100-day reward: ${await claim(100, randomUUID())}`);

try {
  await call("SIGN.ADD", DAYS, "2492506210");
} catch (error) {
  if (!(error instanceof ErrorReply)) throw error;
  console.log(`a hashed ID as a day: ${error.message.split(" ")[0]}`);
}
await client.close();
