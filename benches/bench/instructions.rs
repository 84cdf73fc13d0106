//! The instructions and allocations of short calls, counted by callgrind. Unlike times, they hardly vary.

use std::fs;

use crate::offsets::{USERS, fill_year_keys, year_key};
use crate::report::row;
use crate::support::model::{civil, today};
use crate::support::{Client, Server, module_path};

/// Counts only inside the server's `call`, which runs a command, and writes a file of counts after each ECHO.
const CALLGRIND: &str = "valgrind --tool=callgrind --vgdb=no --toggle-collect=call --dump-after=echoCommand \
                         --compress-strings=no --callgrind-out-file=counts";

/// Calls that must allocate nothing, as their replies have a fixed size.
const SHORT_CALLS: [(&str, &str); 9] = [
    ("STREAK", "SIGN.STREAK KEY 200"),
    ("MAXRUN", "SIGN.MAXRUN KEY"),
    ("GET", "SIGN.GET KEY 200"),
    ("STREAK date TZ", "SIGN.STREAK KEY 2025-07-01 TZ Asia/Shanghai"),
    ("MAXRUN on a year with REST", "SIGN.MAXRUN KEY REST SAT,SUN"),
    ("LITEGET", "SIGN.LITEGET lite USER 2025-07-01 GRACE"),
    ("ADD, a new bit", "SIGN.ADD KEY 300"),
    ("ADD, a repeat", "SIGN.ADD KEY 300"),
    ("DEL", "SIGN.DEL KEY 300"),
];

/// Calls that may allocate, for their replies or, on the 1st of a period, for the name of the key before.
const LONGER_CALLS: [(&str, &str); 3] = [
    ("STREAK TODAY GRACE TZ", "SIGN.STREAK sign:USER:YEAR TODAY GRACE TZ Asia/Shanghai"),
    ("STATS on a year", "SIGN.STATS KEY 2025-07-01"),
    (
        "CHECKIN with a wall and a board",
        "SIGN.CHECKIN KEY 2025-10-28 WALL wall USER RANK board USER WATERMARK 1000",
    ),
];

struct Counter {
    server: Server,
    client: Client,
    files: usize,
}

impl Counter {
    /// The instructions and the module's allocations, in all, since this was last called.
    fn take(&mut self) -> (f64, f64) {
        self.client.check("ECHO now");
        self.files += 1;
        let counts = fs::read_to_string(self.server.path(format!("counts.{}", self.files))).unwrap();
        let first_number = |text: &str| text.split_whitespace().next().unwrap().parse::<f64>().unwrap();
        let instructions = first_number(counts.split_once("\nsummary:").unwrap().1);
        // The module's allocator is the server's RM_Alloc, or Valkey's VM_Alloc.
        let calls = counts.split("M_Alloc\ncalls=").skip(1).map(first_number);
        (instructions, calls.fold(0.0, |sum, calls| sum + calls))
    }

    /// The instructions and the module's allocations for one call of `template`, as the mean over every user.
    fn each_call(&mut self, template: &str) -> (f64, f64) {
        let template = template.replace("YEAR", &civil(today()).0.to_string());
        let call = |user: usize| template.replace("KEY", &year_key(user)).replace("USER", &user.to_string());
        let replies = self.client.run_all((0..USERS).map(call));
        assert_eq!(replies.iter().find(|reply| reply.starts_with("(error)")), None);
        let (instructions, allocations) = self.take();
        (instructions / USERS as f64, allocations / USERS as f64)
    }
}

pub fn calls() {
    let server = Server::start_under(CALLGRIND);
    let mut counter = Counter { client: server.client(), server, files: 0 };
    // Allocations that are made outside a command, as at a start-up, would show in the counts of a later one.
    assert_eq!(counter.client.run_raw(&[b"MODULE", b"LOAD", module_path().as_bytes()]), "OK");
    fill_year_keys(&mut counter.client);
    // Load the zone now, since its first use reads a file. Then clear each year's 1st, so that no streak opens another key.
    counter.client.check("SIGN.LITEADD lite 0 2025-07-01 TZ Asia/Shanghai");
    counter.client.run_all(
        (0..USERS).flat_map(|user| [0, 300].map(|bit| format!("SETBIT {} {bit} 0", year_key(user)))),
    );
    counter.take();

    let getbit = ("GETBIT", counter.each_call("GETBIT KEY 200").0);
    let mut allocations = |calls: &[(&str, &str)]| {
        let most_in_a_call = |most: f64, (what, template): &(&str, &str)| {
            let (instructions, allocations) = counter.each_call(template);
            row(what, instructions, "instructions", getbit);
            most.max(allocations)
        };
        calls.iter().fold(0.0, most_in_a_call)
    };
    let (short, longer) = (allocations(&SHORT_CALLS), allocations(&LONGER_CALLS));
    assert!(longer > 0.0, "allocations are not being counted");
    assert_eq!(short, 0.0, "a short call allocates");
}
