//! What a server sends to its replicas, read as a replica reads it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::random_calls::Call;
use super::{Client, Server};

pub struct ReplicationStream {
    link: BufReader<TcpStream>,
    parser: redis::Parser,
    /// A client that publishes a message, to mark the point in the stream where `take` stops.
    marker: Client,
}

impl ReplicationStream {
    pub fn of(primary: &Server) -> Self {
        let mut link = BufReader::new(TcpStream::connect(("127.0.0.1", primary.port)).unwrap());
        link.get_ref().set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        link.get_mut().write_all(b"SYNC\r\n").unwrap();
        // Empty lines keep the link alive until the snapshot is ready.
        let header = link.by_ref().lines().map(Result::unwrap).find(|line| !line.is_empty()).unwrap();
        let snapshot_bytes = header.strip_prefix('$').unwrap().parse().unwrap();
        link.read_exact(&mut vec![0; snapshot_bytes]).unwrap();
        Self { link, parser: redis::Parser::new(), marker: primary.client() }
    }

    /// The commands replicated since the last call, without the primary's pings.
    pub fn take(&mut self) -> Vec<Call> {
        self.marker.check("PUBLISH marker ''");
        let next = || redis::from_redis_value(self.parser.parse_value(&mut self.link).unwrap()).unwrap();
        std::iter::repeat_with(next)
            .take_while(|call: &Call| call[0] != b"PUBLISH")
            .filter(|call| !call[0].eq_ignore_ascii_case(b"PING"))
            .collect()
    }
}
