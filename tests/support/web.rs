//! A program that serves HTTP on loopback for as long as a test needs it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use super::server::free_port;
use super::wait_until;

pub struct WebServer {
    process: Child,
    port: u16,
}

impl WebServer {
    /// Starts the program that `command` gives for a free port, and waits until it listens there.
    pub fn start(command: impl FnOnce(u16) -> Command) -> Self {
        let port = free_port();
        let process = command(port).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let server = Self { process, port };
        wait_until("the program listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }

    /// The status and the body of the response to a request such as `GET /`, with a `form` as its body.
    pub fn request(&self, request: &str, form: &str) -> (u16, String) {
        let (mut stream, mut response) =
            (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), String::new());
        let headers =
            format!("Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}", form.len());
        stream.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n\r\n{form}").as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
    }
}

impl Drop for WebServer {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
