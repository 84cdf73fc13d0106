import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.output.IntegerOutput;
import io.lettuce.core.output.ObjectOutput;
import io.lettuce.core.protocol.ProtocolVersion;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.DecoratedRedisConnection;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The button, the card, a make-up and a claim with Spring Data Redis on Lettuce. */
public class SpringCheckin {
  private static final String DAYS = "sign:{1001}";
  private static final String LEDGER = "ledger:{1001}";
  // The clauses that every call about this habit ends with.
  private static final List<String> HABIT =
      List.of(
          "SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", LEDGER,
          "EARN", "7", "2", "REWARDS", "1:every,7:every,30");

  // A plain RedisTemplate would write key names as serialized Java objects.
  private final StringRedisTemplate template;

  SpringCheckin(StringRedisTemplate template) {
    this.template = template;
  }

  // In a cluster, Lettuce routes the command by its first argument, which is a key.
  private Object call(CommandOutput<?, ?, ?> output, String command, String... words) {
    byte[][] args =
        Stream.concat(Stream.of(words), HABIT.stream())
            .map(word -> word.getBytes(StandardCharsets.UTF_8))
            .toArray(byte[][]::new);
    // Spring's own execute() expects a string from a command that it doesn't know, and fails on
    // anything else. Only the Lettuce connection behind it can be told how to decode the reply.
    boolean exposeConnection = true;
    return template.execute(
        connection -> lettuce(connection).execute(command, output, args), exposeConnection);
  }

  // Unwraps the Lettuce connection, which the template wraps in Spring Boot 3.
  private static LettuceConnection lettuce(RedisConnection connection) {
    return connection instanceof DecoratedRedisConnection wrapper
        ? lettuce(wrapper.getDelegate())
        : (LettuceConnection) connection;
  }

  // A map arrives as a Map in RESP3, which is the default, and in RESP2 as names and values.
  private Map<?, ?> callForMap(String command, String... words) {
    Object reply = call(new ObjectOutput<>(StringCodec.UTF8), command, words);
    if (!(reply instanceof List<?> list)) {
      return (Map<?, ?>) reply;
    }
    var fields = new HashMap<>();
    for (int at = 0; at < list.size(); at += 2) {
      fields.put(list.get(at), list.get(at + 1));
    }
    return fields;
  }

  private Long callForNumber(String command, String... words) {
    return (Long) call(new IntegerOutput<>(StringCodec.UTF8), command, words);
  }

  // Claims a streak's reward. On a retry, pass the same token.
  private String claim(int days, String token) {
    Long reply = callForNumber("SIGN.CLAIM", DAYS, LEDGER, Integer.toString(days), "TOKEN", token);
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

    var makeup = callForMap("SIGN.MAKEUP", DAYS, "YESTERDAY", "WITHIN", "7");
    System.out.printf("make-up: %s, streak %s%n", makeup.get("status"), makeup.get("streak"));

    System.out.println("2-day reward: " + claim(2, UUID.randomUUID().toString()));
    System.out.println("100-day reward: " + claim(100, UUID.randomUUID().toString()));

    try {
      callForNumber("SIGN.ADD", DAYS, "2492506210");
    } catch (DataAccessException error) {
      if (!(error.getCause() instanceof RedisCommandExecutionException refusal)) {
        throw error;
      }
      System.out.println("a hashed ID as a day: " + refusal.getMessage().split(" ")[0]);
    }
  }

  /**
   * Takes the server's URL, then --cluster for a cluster, and --resp2 for that protocol. Under
   * Spring Boot, inject the template instead of building it here.
   */
  public static void main(String[] args) {
    URI url = URI.create(args[0]);
    RedisConfiguration server =
        List.of(args).contains("--cluster")
            ? new RedisClusterConfiguration(List.of(url.getAuthority()))
            : new RedisStandaloneConfiguration(url.getHost(), url.getPort());
    var protocol =
        List.of(args).contains("--resp2") ? ProtocolVersion.RESP2 : ProtocolVersion.RESP3;
    var options = ClusterClientOptions.builder().protocolVersion(protocol).build();
    var client = LettuceClientConfiguration.builder().clientOptions(options).build();
    var factory = new LettuceConnectionFactory(server, client);
    factory.start();
    try {
      new SpringCheckin(new StringRedisTemplate(factory)).run();
    } finally {
      factory.destroy();
    }
  }
}
