// The button, the card, a make-up and a claim with go-redis. Usage: go run . URL [--cluster] [--resp2]
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

const days, ledger = "sign:{1001}", "ledger:{1001}"

// The clauses that every call about this habit ends with.
var habit = []any{
	"SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", ledger,
	"EARN", "7", "2", "REWARDS", "1:every,7:every,30",
}

type app struct{ client redis.UniversalClient }

// A cluster client routes by the first argument. To route by another, use Cmd.SetFirstKeyPos.
func (a app) call(ctx context.Context, words ...any) *redis.Cmd {
	return a.client.Do(ctx, slices.Concat(words, habit)...)
}

// A map arrives as a map in RESP3, which is the default, and in RESP2 as a list of names and values.
func (a app) callForMap(ctx context.Context, words ...any) map[any]any {
	reply, err := a.call(ctx, words...).Result()
	if err != nil {
		log.Fatal(err)
	}
	list, isList := reply.([]any)
	if !isList {
		return reply.(map[any]any)
	}
	fields := map[any]any{}
	for pair := range slices.Chunk(list, 2) {
		fields[pair[0]] = pair[1]
	}
	return fields
}

// Claims a streak's reward. On a retry, pass the same token.
func (a app) claim(ctx context.Context, streak int, token string) string {
	reply, err := a.call(ctx, "SIGN.CLAIM", days, ledger, streak, "TOKEN", token).Int()
	switch {
	case errors.Is(err, redis.Nil):
		return "not earned"
	case err != nil:
		log.Fatal(err)
	case reply == 0:
		return "claimed before"
	}
	return "granted"
}

func main() {
	ctx := context.Background()
	address, err := url.Parse(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	protocol := 3
	if slices.Contains(os.Args, "--resp2") {
		protocol = 2
	}
	a := app{redis.NewUniversalClient(&redis.UniversalOptions{
		Addrs:         []string{address.Host},
		IsClusterMode: slices.Contains(os.Args, "--cluster"),
		Protocol:      protocol,
	})}

	checkin := a.callForMap(ctx, "SIGN.CHECKIN", days)
	fmt.Printf("check-in: added %d, streak %d, freezes %d\n", checkin["added"], checkin["streak"], checkin["freezes"])
	// Pay each grant of both lists, with the user and the grant as the payment's unique key.
	fmt.Printf("rewards: %s, earlier: %s\n", checkin["rewards"].([]any), checkin["earlier_rewards"].([]any))

	card := a.callForMap(ctx, "SIGN.STATS", days)
	fmt.Printf("card: signed %d, %d in all\n", card["signed"], card["count"])

	makeup := a.callForMap(ctx, "SIGN.MAKEUP", days, "YESTERDAY", "WITHIN", 7)
	fmt.Printf("make-up: %s, streak %d\n", makeup["status"], makeup["streak"])

	fmt.Println("2-day reward:", a.claim(ctx, 2, rand.Text()))
	fmt.Println("100-day reward:", a.claim(ctx, 100, rand.Text()))

	var refusal redis.Error
	if err := a.call(ctx, "SIGN.ADD", days, 2492506210).Err(); errors.As(err, &refusal) {
		fmt.Println("a hashed ID as a day:", strings.Fields(refusal.Error())[0])
	}
}
