//! Runs shell scripts for a test server. In a script, `sign-cli` runs the tool with that server's URL.

use std::process::{Child, Command, Output, Stdio};

use super::{Server, tool_path};

/// The exit status, standard output and standard error of a program that has ended.
#[derive(Debug)]
pub struct Outcome {
    /// The exit status, or -1 if a signal ended the program.
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Self { status: output.status.code().unwrap_or(-1), out, err }
    }
}

impl Outcome {
    /// Waits for `child` to end.
    pub fn of(child: Child) -> Self {
        child.wait_with_output().unwrap().into()
    }

    /// Checks the exit status, and that standard error has each of `phrases`.
    #[track_caller]
    pub fn expect(self, status: i32, phrases: &[&str]) -> Self {
        assert!(
            self.status == status && phrases.iter().all(|phrase| self.err.contains(phrase)),
            "expected {status} and {phrases:?}, got {self:#?}"
        );
        self
    }
}

impl Server {
    /// Prepares `bash` to run `script` in the server's folder, with the server's URL in `$URL`. The script stops at the first
    /// command that fails, even one in the middle of a pipeline.
    pub fn bash(&self, script: &str) -> Command {
        let tool = r#"sign-cli() { "$SIGN_CLI" --url "$URL" "$@"; }"#;
        let mut bash = Command::new("bash");
        bash.args(["-eo", "pipefail", "-c", &format!("{tool}\n{script}")]).current_dir(self.path(""));
        bash.env("SIGN_CLI", tool_path())
            .env("URL", self.url())
            .env_remove("REDISCLI_AUTH")
            .env_remove("CLICOLOR_FORCE");
        bash
    }

    /// Starts `script`, with a pipe on each of its streams.
    pub fn spawn(&self, script: &str) -> Child {
        self.bash(script).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Runs `script` to its end.
    pub fn shell(&self, script: &str) -> Outcome {
        self.bash(script).output().unwrap().into()
    }
}
