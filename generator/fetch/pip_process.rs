//! Runs pip so that it never hangs on a prompt that the user cannot see.
//!
//! `--no-input` would do that too, but it also stops pip from asking the keyring.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

/// How many empty lines pip gets on stdin. It prompts for a user name at each page that answers
/// 401. An empty line makes it skip that page, whereas end of input would make it crash.
const EMPTY_ANSWERS: usize = 1000;

/// After this long without output, pip's stderr is shown to the user, because a keyring may be
/// asking there for a sign-in through the browser.
const QUIET_TIMEOUT: Duration = Duration::from_secs(5);

pub struct PipOutput {
    pub is_success: bool,
    pub stderr: String,
}

/// Runs the command to its end. Temporary files go in `folder`, and `report` gets each line of
/// progress.
pub fn run(command: &mut Command, folder: &Path, report: &dyn Fn(&str)) -> Result<PipOutput> {
    let answers = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(&answers, "\n".repeat(EMPTY_ANSWERS))?;
    // stderr goes to a file, because a pipe could fill up and block pip while we read stdout.
    let errors = tempfile::NamedTempFile::new_in(folder)?;
    let stderr = || fs::read(&errors).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    #[cfg(unix)]
    detach_from_terminal(command);
    let mut child = command
        .env("PYTHONUNBUFFERED", "1")
        .stdin(answers.reopen()?)
        .stdout(Stdio::piped())
        .stderr(errors.reopen()?)
        .spawn()
        .context("cannot start pip")?;

    let stdout = child.stdout.take().context("cannot read what pip prints")?;
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = BufReader::new(stdout).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(line))
    });
    let mut shown = 0;
    loop {
        match lines.recv_timeout(QUIET_TIMEOUT) {
            Ok(line) => {
                if let Some(file) = downloaded_file(&String::from_utf8_lossy(&line)) {
                    report(&format!("  downloading {file}"));
                }
            }
            Err(RecvTimeoutError::Timeout) => {
                let text = stderr()?;
                let unseen = text.get(shown..).unwrap_or(&text).lines();
                unseen.for_each(|line| report(&format!("  pip: {line}")));
                shown = text.len();
            }
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(PipOutput { is_success: child.wait()?.success(), stderr: stderr()? })
}

/// A keyring prompts for its password directly on the terminal, where parallel runs of pip and the
/// progress bar would overwrite the prompt. Without a terminal, it reads an empty answer and gives
/// up.
///
/// Unlike `setsid`, this keeps pip in our process group, so Ctrl-C still stops it.
#[cfg(unix)]
fn detach_from_terminal(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    let detach = || {
        // SAFETY: the path is a C string, and only this block uses the descriptor.
        unsafe {
            let terminal = libc::open(c"/dev/tty".as_ptr(), libc::O_RDWR | libc::O_NOCTTY);
            if terminal >= 0 {
                libc::ioctl(terminal, libc::TIOCNOTTY as _);
                libc::close(terminal);
            }
        }
        Ok(())
    };
    // SAFETY: `detach` only makes system calls, which is allowed between `fork` and `exec`.
    unsafe { command.pre_exec(detach) };
}

/// Extracts `name.whl (2.3 MB)` from pip's line `Downloading https://host/name.whl (2.3 MB)`.
fn downloaded_file(line: &str) -> Option<&str> {
    let file = line.trim().strip_prefix("Downloading ")?.rsplit('/').next()?;
    (!file.contains(".metadata")).then_some(file)
}
