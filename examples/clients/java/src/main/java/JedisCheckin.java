import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import redis.clients.jedis.Builder;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.SafeEncoder;

/** The button, the card, a make-up and a claim with Jedis. */
public class JedisCheckin {
  private static final String DAYS = "sign:{1001}";
  private static final String LEDGER = "ledger:{1001}";
  // The clauses that every call about this habit ends with.
  private static final List<String> HABIT =
      List.of(
          "SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", LEDGER,
          "EARN", "7", "2", "REWARDS", "1:every,7:every,30");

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
        "check-in: added %s, streak %s, freezes %s%n",
        checkin.get("added"), checkin.get("streak"), checkin.get("freezes"));
    // Pay each grant of both lists, with the user and the grant as the payment's unique key.
    var rewards = (List<?>) checkin.get("rewards");
    var earlier = (List<?>) checkin.get("earlier_rewards");
    System.out.printf("rewards: %s, earlier: %s%n", rewards, earlier);

    var card = callForMap("SIGN.STATS", DAYS);
    System.out.printf("card: signed %s, %s in all%n", card.get("signed"), card.get("count"));

    var makeup = callForMap("SIGN.MAKEUP", DAYS, "YESTERDAY", "WITHIN", 7);
    System.out.printf("make-up: %s, streak %s%n", makeup.get("status"), makeup.get("streak"));

    System.out.println("2-day reward: " + claim(2, UUID.randomUUID().toString()));
    System.out.println("100-day reward: " + claim(100, UUID.randomUUID().toString()));

    try {
      call(BuilderFactory.LONG, "SIGN.ADD", DAYS, 2492506210L);
    } catch (JedisDataException refusal) {
      System.out.println("a hashed ID as a day: " + refusal.getMessage().split(" ")[0]);
    }
  }

  /** Takes the server's URL, then --cluster for a cluster, and --resp2 for that protocol. */
  public static void main(String[] args) {
    var address = HostAndPort.from(URI.create(args[0]).getAuthority());
    var protocol = List.of(args).contains("--resp2") ? RedisProtocol.RESP2 : RedisProtocol.RESP3;
    var config = DefaultJedisClientConfig.builder().protocol(protocol).build();
    try (var jedis =
        List.of(args).contains("--cluster")
            ? RedisClusterClient.builder().nodes(Set.of(address)).clientConfig(config).build()
            : RedisClient.builder().hostAndPort(address).clientConfig(config).build()) {
      new JedisCheckin(jedis).run();
    }
  }
}
