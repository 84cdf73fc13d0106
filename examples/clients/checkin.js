// A check-in and a reward with Node's redis package. Usage: node checkin.js URL [--cluster]
import { randomUUID } from "node:crypto";
import { createClient, createCluster, ErrorReply } from "redis";

const ZONE = "Asia/Shanghai";
const url = process.argv[2];

const cluster = process.argv.includes("--cluster") ? createCluster({ rootNodes: [{ url }], RESP: 3 }) : undefined;
const single = createClient({ url, RESP: 3 });
const client = cluster ?? single;
await client.connect();

/**
 * A cluster client is told which key to route by.
 * @type {(key: string, ...args: string[]) => Promise<any>}
 */
const send = (key, ...args) => (cluster ? cluster.sendCommand(key, false, args) : single.sendCommand(args));

// One reading of the clock gives both the day and the key names, so they agree at midnight.
const today = new Date().toLocaleDateString("sv-SE", { timeZone: ZONE });
const timeline = `sign:{b7}:1001:${today.slice(0, 4)}`;
const wall = `sign:{b7}:all:${today.replaceAll("-", "")}`;

const reply = await send(timeline, "SIGN.CHECKIN", timeline, today, "TZ", ZONE, "WALL", wall, "1001", "WATERMARK", "1000000");
console.log(`added ${reply.added}, streak ${reply.streak}`);

const claim = await send(timeline, "SIGN.CLAIM", timeline, "claims:{b7}:1001", "1", today, "TOKEN", randomUUID());
console.log("reward", claim === 1 || claim === 2 ? "granted" : "not granted");

console.log("active", String(await send(wall, "SIGN.COHORT", "1", wall, "ANY")));

try {
  await send(wall, "SIGN.ADD", wall, "2492506210");
} catch (error) {
  if (!(error instanceof ErrorReply)) throw error;
  console.log("refused", error.message.split(" ")[0]);
}
await client.close();
