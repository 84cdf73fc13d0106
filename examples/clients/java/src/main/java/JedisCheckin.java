import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import redis.clients.jedis.Builder;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.SafeEncoder;

/** A check-in, a card, a make-up and a reward with Jedis. */
public class JedisCheckin {
  private static final String DAYS = "sign:{1001}";
  private static final String LEDGER = "ledger:{1001}";
  // The clauses that every call about this habit ends with.
  private static final List<String> HABIT =
      List.of("SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", LEDGER);

  private final UnifiedJedis jedis;

  JedisCheckin(UnifiedJedis jedis) {
    this.jedis = jedis;
  }

  private <T> T call(Builder<T> decoder, String command, String key, Object... words) {
    // A cluster client routes by what is given to key().
    var args = new CommandArguments(() -> SafeEncoder.encode(command)).key(key);
    args.addObjects(words).addObjects(HABIT);
    return jedis.executeCommand(new CommandObject<>(args, decoder));
  }

  // Sends a command whose reply is a map, and decodes that from RESP2 or RESP3.
  private Map<String, Object> callForMap(String command, String key, Object... words) {
    return call(BuilderFactory.ENCODED_OBJECT_MAP, command, key, words);
  }

  // Claims a streak's reward. On a retry, pass the same token.
  private String claim(int days, String token) {
    Long reply = call(BuilderFactory.LONG, "SIGN.CLAIM", DAYS, LEDGER, days, "TOKEN", token);
    if (reply == null) {
      return "not earned";
    }
    return reply == 0 ? "claimed before" : "granted";
  }

  private void run() {
    var checkin = callForMap("SIGN.CHECKIN", DAYS);
    System.out.printf(
        "check-in: added %s, streak %s%n", checkin.get("added"), checkin.get("streak"));

    var card = callForMap("SIGN.STATS", DAYS);
    System.out.printf("card: signed %s, %s in all%n", card.get("signed"), card.get("count"));

    var makeup = callForMap("SIGN.MAKEUP", DAYS, "YESTERDAY", "WITHIN", 7);
    System.out.printf("make-up: %s, streak %s%n", makeup.get("status"), makeup.get("streak"));

    System.out.println("2-day reward: " + claim(2, UUID.randomUUID().toString()));
    System.out.println("30-day reward: " + claim(30, UUID.randomUUID().toString()));

    try {
      call(BuilderFactory.LONG, "SIGN.ADD", DAYS, 2492506210L);
    } catch (JedisDataException refusal) {
      System.out.println("a hashed ID as a day: " + refusal.getMessage().split(" ")[0]);
    }
  }

  /** Takes the server's URL, followed by --cluster for a cluster. */
  public static void main(String[] args) {
    var address = HostAndPort.from(URI.create(args[0]).getAuthority());
    boolean isCluster = List.of(args).contains("--cluster");
    try (var jedis = isCluster ? RedisClusterClient.create(address) : RedisClient.create(address)) {
      new JedisCheckin(jedis).run();
    }
  }
}
