//! Commands with dates.

use crate::cpu::{Case, nanoseconds};
use crate::offsets::{USERS, populated, year_key};
use crate::report::row;
use crate::support::model::{self, iso, today};

pub fn calls() {
    let (server, mut client) = populated();
    let (new_year, this_year) = (model::day("2025-01-01"), model::civil(today()).0);
    for user in 0..USERS {
        let key = year_key(user);
        client.check(&format!("COPY {key} {}", key.replace(":2025", &format!(":{this_year}"))));
        // January is unsigned on its 1st, so a streak asked in December reads eleven further keys.
        for (month, days) in (1..).zip([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
            let signed = u32::MAX >> u8::from(month == 1) & u32::MAX << (32 - days);
            client.set(&format!("m:{user}:2025{month:02}"), &signed.to_be_bytes());
        }
    }
    let fill = |template: &str, n: usize| {
        let offset = 100 + n * 7 % 265;
        let line = template.replace("KEY", &year_key(n)).replace("USER", &(n % USERS).to_string());
        let line = line.replace(":2025 TODAY", &format!(":{this_year} TODAY"));
        line.replace("DATE", &iso(new_year + offset as i64)).replace("OFFSET", &offset.to_string())
    };
    let (stats, lua_stats) = ("SIGN.STATS KEY DATE", "FCALL stats 1 KEY OFFSET");
    let mut flat = server.client_speaking(2);
    (0..USERS).for_each(|n| assert_eq!(flat.run(&fill(stats, n)), flat.run(&fill(lua_stats, n))));
    client.check("SIGN.STREAK m:0:202512 2025-12-31 => 364");

    let cases = [
        "GETBIT KEY OFFSET",
        "SIGN.STREAK KEY DATE TZ Asia/Shanghai",
        "SIGN.STREAK KEY TODAY GRACE TZ Asia/Shanghai",
        "SIGN.STREAK m:USER:202501 2025-01-31",
        "SIGN.STREAK m:USER:202512 2025-12-31",
        stats,
        lua_stats,
        "SIGN.MAXRUN KEY REST SAT,SUN",
    ];
    let [getbit, dated, today, one, twelve, stats, lua, rest] =
        nanoseconds(cases.map(|template| Case::new(&server, |n| fill(template, n))));
    row("STREAK date TZ", dated, "ns", ("GETBIT", getbit));
    row("STREAK TODAY GRACE TZ", today, "ns", ("GETBIT", getbit));
    row("Each further period", (twelve - one) / 11.0, "ns", ("GETBIT", getbit));
    row("STATS on a year", stats, "ns", ("Lua", lua));
    row("MAXRUN on a year with REST", rest, "ns", ("GETBIT", getbit));
}
