// A check-in, a card, a make-up and a reward with node-redis. Usage: node checkin.js URL [--cluster]
import { randomUUID } from "node:crypto";
import { createClient, createCluster, ErrorReply } from "redis";

const [DAYS, LEDGER] = ["sign:{1001}", "ledger:{1001}"];
// The clauses that every call about this habit ends with.
const HABIT = ["SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", LEDGER];

// With RESP3 a map arrives as an object.
const url = process.argv[2];
const client = process.argv.includes("--cluster")
  ? createCluster({ rootNodes: [{ url }], RESP: 3 })
  : createClient({ url, RESP: 3 });
await client.connect();

/** @type {(command: string, key: string, ...words: string[]) => Promise<any>} */
function call(command, key, ...words) {
  const args = [command, key, ...words, ...HABIT];
  // A cluster client is told which key to route by.
  return "masters" in client ? client.sendCommand(key, false, args) : client.sendCommand(args);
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

const checkin = await call("SIGN.CHECKIN", DAYS);
console.log(`check-in: added ${checkin.added}, streak ${checkin.streak}`);

const card = await call("SIGN.STATS", DAYS);
console.log(`card: signed ${card.signed}, ${card.count} in all`);

const makeup = await call("SIGN.MAKEUP", DAYS, "YESTERDAY", "WITHIN", "7");
console.log(`make-up: ${makeup.status}, streak ${makeup.streak}`);

console.log(`2-day reward: ${await claim(2, randomUUID())}`);
console.log(`30-day reward: ${await claim(30, randomUUID())}`);

try {
  await call("SIGN.ADD", DAYS, "2492506210");
} catch (error) {
  if (!(error instanceof ErrorReply)) throw error;
  console.log(`a hashed ID as a day: ${error.message.split(" ")[0]}`);
}
await client.close();
