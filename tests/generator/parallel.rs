//! Work that runs in parallel gives what it would give in sequence.

use std::sync::Mutex;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::bail;
use ctk_codegen::common::parallel;

#[test]
fn the_error_is_that_of_the_first_item_even_if_a_later_one_fails_sooner() {
    let (sender, receiver) = mpsc::channel();
    let receiver = Mutex::new(receiver);
    let result = parallel::try_map([0, 1], |item| -> anyhow::Result<()> {
        match item {
            // With a single thread, the second item cannot start yet.
            0 => _ = receiver.lock().unwrap().recv_timeout(Duration::from_millis(200)),
            _ => sender.send(()).unwrap(),
        }
        bail!("item {item}")
    });
    assert_eq!(result.unwrap_err().to_string(), "item 0");
}
